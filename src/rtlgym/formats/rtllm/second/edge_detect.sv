reg a = 0;
reg [1:0] past;
wire rise, down;
integer edges, held = 0;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .a, .rise, .down);
always @(drive) if (held >= 1 && chance(2)) {a, held} = {!a, 32'd0}; else held++;
always @(posedge clk) {past, edges} <= {past[0], a, reset ? 32'd0 : edges + 32'd1};
// Whether an `a` that is high from the start has risen is open.
always @(sample)
  if (edges != 1 && {rise, down} !== (edges ? {past == 2'b01, past == 2'b10} : 2'b00)) fail("rise or down is wrong");
task run; random_runs(30, 40, 0); endtask
