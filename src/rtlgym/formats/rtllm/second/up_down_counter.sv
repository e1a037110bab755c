reg up_down = 0;
wire [15:0] count;
reg [15:0] model;
{{ top }} rtlgym_dut (.clk, .reset, .up_down, .count);
always @(drive) if (!idle && chance(4)) up_down = !up_down;
always @(posedge clk) model <= reset ? 0 : up_down ? model + 1 : model - 1;
always @(sample) if (count !== model) fail("count is wrong");
task run;
  random_runs(12, 100, 0);
  idle = 1;
  for (integer up = 0; up < 2; up++) begin
    restart;
    up_down = up;
    repeat (up ? 33000 : 1100) cycle;
  end
endtask
