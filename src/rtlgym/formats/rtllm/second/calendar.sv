wire [5:0] Hours, Mins, Secs;
{{ top }} rtlgym_dut (.CLK(clk), .RST(reset), .Hours, .Mins, .Secs);
// A whole day is long, so the clock is driven directly, and the time is read every 59 seconds and around midnight.
task run;
  integer now, step;
  restart;
  for (now = 0; now < 86400 + 120; now += step) begin
    if (Hours !== now / 3600 % 24 || Mins !== now / 60 % 60 || Secs !== now % 60) fail("the time is wrong");
    step = now < 86300 ? 59 : 1;
    repeat (2 * step) #50 clk = !clk;
    #30;
  end
endtask
