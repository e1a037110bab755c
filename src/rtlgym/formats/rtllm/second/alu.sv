reg [31:0] a, b, model;
reg [5:0] aluc;
wire [31:0] r;
wire zero, flag;
{{ top }} rtlgym_dut (.a, .b, .aluc, .r, .zero, .carry(), .negative(), .overflow(), .flag);
localparam [17*6-1:0] OPCODES = {
  6'd32, 6'd33, 6'd34, 6'd35, 6'd36, 6'd37, 6'd38, 6'd39, 6'd42, 6'd43, 6'd0, 6'd2, 6'd3, 6'd4, 6'd6, 6'd7, 6'd15
};
always @(drive) begin
  aluc = OPCODES >> 6 * ({$random} % 17);
  a = chance(6) ? {$random} % 3 << 30 : $random;
  b = chance(6) ? a : $random;
  // Whether SLL, SRL and SRA read all of `a` is open, and so is the half of it that LUI takes.
  if (aluc < 4) a = a[4:0];
  if (aluc == 15) a = {2{a[15:0]}};
  case (aluc)
    32, 33: model = a + b;
    34, 35: model = a - b;
    36: model = a & b;
    37: model = a | b;
    38: model = a ^ b;
    39: model = ~(a | b);
    42: model = $signed(a) < $signed(b);
    43: model = a < b;
    0, 4: model = b << a[4:0];
    2, 6: model = b >> a[4:0];
    3, 7: model = $signed(b) >>> a[4:0];
    default: model = a << 16;
  endcase
end
// The reference drives no carry, negative or overflow, and its `zero` also reads a 33rd bit, which some operations set.
always @(sample) begin
  if (r !== model) fail("r is wrong");
  if ((model != 0 || aluc >= 34 && aluc != 39) && zero !== (model == 0)) fail("zero is wrong");
  if (aluc >= 42 && model && flag !== 1) fail("flag is wrong");
end
task run; repeat (800) cycle; endtask
