reg [31:0] a = 0, b = 0, rounded, allowed, earlier;
reg [47:0] product;
wire [31:0] z;
{{ top }} rtlgym_dut (.clk, .rst(reset), .a, .b, .z);
localparam [31:0] INFINITY = 32'h7f800000, NAN = 32'h7fc00000;

// The latency is open, and the reference shows a special result for only a part of its eight cycles.
task expect_product(input [31:0] wanted, input [31:0] other);
  reg seen;
  seen = 0;
  repeat (24) cycle;
  repeat (12) begin
    cycle;
    seen |= z === wanted || z === other || wanted == NAN && (z[30:0] > INFINITY) === 1;
  end
  if (!seen) fail("z is not the product");
endtask

task special(input [31:0] x, input [31:0] y, input [31:0] wanted);
  {a, b} = {x, y};
  expect_product(wanted, wanted);
  {b, a} = {x, y};
  expect_product(wanted, wanted);
endtask

task draw;
  {a, b} = {$random, $random};
  {a[30:23], b[30:23]} = {8'(70 + {$random} % 110), 8'(70 + {$random} % 110)};
  product = {1'b1, a[22:0]} * {1'b1, b[22:0]};
  allowed = {a[31] ^ b[31], 8'(a[30:23] + b[30:23] - 127 + product[47]), product[47] ? product[46:24] : product[45:23]};
  rounded = allowed + ((product[47] ? product[23:0] : {product[22:0], 1'b0}) + allowed[0] > 32'h800000);
  // The reference does not round a product of mantissas that is below 2.
  if (product[47]) allowed = rounded;
endtask

task run;
  restart;
  repeat (30) begin
    earlier = z;
    draw;
    #10 if (z !== earlier) fail("z changes with no clock edge");
    expect_product(rounded, allowed);
  end
  special(0, 32'h40490fdb, 0);
  special(INFINITY, 32'hc0490fdb, 32'hff800000);
  special(INFINITY, 0, NAN);
  special(NAN, 32'h3f800000, NAN);
  special(32'h7e800000, 32'h7d000000, INFINITY);
  reset = 1;
  cycle;
  draw;
  repeat (24) begin
    cycle;
    if (z === rounded || z === allowed) fail("it multiplies during reset");
  end
endtask
