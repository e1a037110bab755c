reg data_in, at_once = 1, registered = 1;
reg [2:0] past;
wire data_out;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .data_in, .data_out);
// A run starts with a 0, since whether the input counts as low before it is open. So is a cycle of latency.
always @(drive) data_in = (reset || !was_reset) && chance(2);
always @(posedge clk) past <= reset ? '1 : {past, data_in};
always @(sample) begin
  at_once &= data_out === ({past[1:0], data_in} == 3'b010);
  registered &= data_out === (past == 3'b010);
  if (!at_once && !registered) fail("data_out is wrong");
end
always @(sample_early_reset) if (data_out !== 0) fail("the reset is not asynchronous");
task run; random_runs(1, 300, 0); random_runs(60, 12, 0); endtask
