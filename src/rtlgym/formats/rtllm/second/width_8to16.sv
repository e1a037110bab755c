reg valid_in, is_second, is_due;
reg [7:0] data_in;
reg [15:0] pair;
wire valid_out;
wire [15:0] data_out;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .valid_in, .data_in, .valid_out, .data_out);
always @(drive) {data_in, valid_in} = {8'($random), !chance(3)};
always @(posedge clk) begin
  {is_due, is_second} <= reset ? 0 : {valid_in && is_second, is_second ^ valid_in};
  if (valid_in) pair <= {pair, data_in};
end
always @(sample) begin
  if (valid_out !== is_due || is_due && data_out !== pair) fail("valid_out or data_out is wrong");
  if (reset && data_out !== 0) fail("data_out is not 0 in reset");
end
always @(sample_early_reset) if (data_out !== 0) fail("the reset is not asynchronous");
task run; random_runs(12, 60, 0); endtask
