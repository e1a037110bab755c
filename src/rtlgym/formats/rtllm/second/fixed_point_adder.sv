reg [N-1:0] a, b;
reg [N-2:0] x, y;
wire [N-1:0] c;
{{ top }} #(.Q(Q), .N(N)) rtlgym_dut (.a, .b, .c);
always @(drive) begin
  a = {$random, $random};
  b = chance(10) ? a ^ 1'b1 << N - 1 : {$random, $random};
  // What an overflow gives is open.
  if (a[N-1] == b[N-1]) {a[N-2], b[N-2], a[0]} = 1;
  {x, y} = {a[N-2:0], b[N-2:0]};
end
always @(sample) begin
  if (c[N-2:0] !== (a[N-1] == b[N-1] ? x + y : x > y ? x - y : y - x)) fail("the magnitude is wrong");
  // With `a` negative and `b` positive, the description and arithmetic give opposite signs.
  if (a[N-1] && !b[N-1] ? ^c === 1'bx : c[N-1] !== (a[N-1] || b[N-1] && y > x)) fail("the sign is wrong");
end
{% for port in ["a", "b", "c"] %}
always @(sample) if ($bits(rtlgym_dut.{{ port }}) != $bits({{ port }})) fail("{{ port }} has the wrong width");
{% endfor %}
task run; repeat (200) cycle; endtask
