reg [N-1:0] a, b;
wire [N-1:0] c;
{{ top }} #(.Q(Q), .N(N)) rtlgym_dut (.a, .b, .c);
// `a` has the larger magnitude: only there do the description, the reference and arithmetic agree.
always @(drive) begin
  a = {$random, $random};
  b = {$random, $random};
  {a[N-2:N-3], b[N-2:N-3]} = 4'b0100;
  if (!a[N-1] && chance(10)) b = a;
end
always @(sample) if (c !== (a[N-1] == b[N-1] ? a - b[N-2:0] : a + b[N-2:0])) fail("the difference is wrong");
{% for port in ["a", "b", "c"] %}
always @(sample) if ($bits(rtlgym_dut.{{ port }}) != $bits({{ port }})) fail("{{ port }} has the wrong width");
{% endfor %}
task run; repeat (200) cycle; endtask
