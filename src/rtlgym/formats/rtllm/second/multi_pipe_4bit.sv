reg [size-1:0] mul_a, mul_b;
wire [2*size-1:0] mul_out;
reg [2*size-1:0] first, second;
{{ top }} #(.size(size)) rtlgym_dut (.clk, .rst_n(reset_n), .mul_a, .mul_b, .mul_out);
// The reference adds four partial products at any size.
always @(drive) {mul_a, mul_b} = {size'($random), size'({$random} % 16)};
always @(posedge clk) begin
  first <= reset ? 0 : mul_a * mul_b;
  second <= reset ? 0 : first;
end
always @(sample) if (mul_out !== second) fail("mul_out is not the product of two cycles before");
always @(sample_early_reset) if (mul_out !== 0) fail("the reset is not asynchronous");
{% for port in ["mul_a", "mul_b", "mul_out"] %}
always @(sample) if ($bits(rtlgym_dut.{{ port }}) != $bits({{ port }})) fail("{{ port }} has the wrong width");
{% endfor %}
task run; random_runs(6, 400, 0); endtask
