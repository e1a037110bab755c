wire generated;
{{ top }} #(.PERIOD(PERIOD)) rtlgym_dut (.clk(generated));
always begin
  #1 if (generated !== ($time % PERIOD > PERIOD / 2) && $time % (PERIOD / 2) != 0) fail("clk is wrong");
end
task run; #1000; endtask
