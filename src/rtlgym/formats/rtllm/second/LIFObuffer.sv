reg [3:0] dataIn, popped;
reg RW = 0, EN, has_popped;
wire [3:0] dataOut;
wire EMPTY, FULL;
reg [15:0] stack;
integer size;
{{ top }} rtlgym_dut (.Clk(clk), .Rst(reset), .dataIn, .RW, .EN, .EMPTY, .FULL, .dataOut);
reg full_is_known;
// The description resets only while EN is high, and the reference sets FULL only once it has worked again.
always @(drive) {dataIn, RW, EN} = {4'($random), RW ^ chance(3), reset || !chance(4)};
always @(posedge clk) begin
  has_popped = !reset && EN && RW && size > 0;
  if (reset) {size, full_is_known} = 0;
  else if (EN) begin
    full_is_known = 1;
    if (has_popped) {stack, popped, size} = {4'b0, stack, size - 32'd1};
    else if (!RW && size < 4) {stack, size} = {stack[11:0], dataIn, size + 32'd1};
  end
end
always @(sample) begin
  if (EMPTY !== (size == 0) || full_is_known && FULL !== (size == 4)) fail("EMPTY or FULL is wrong");
  if (has_popped && dataOut !== popped) fail("dataOut is wrong");
end
task run; random_runs(8, 150, 0); endtask
