reg mul_en_in;
reg [7:0] mul_a, mul_b;
wire [15:0] mul_out;
wire mul_en_out;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .mul_en_in, .mul_a, .mul_b, .mul_en_out, .mul_out);
{% include "scoreboard.sv" %}
always @(drive) begin
  mul_en_in = !idle && !chance(3);
  {mul_a, mul_b} = chance(20) ? -1 : $random;
end
always @(sample) begin
  if (mul_en_in) send(mul_a * mul_b);
  receive(mul_en_out, mul_out);
  if (mul_en_out === 0 && mul_out !== 0) fail("mul_out is not 0 while mul_en_out is low");
end
task run; random_runs(4, 120, 40); endtask
