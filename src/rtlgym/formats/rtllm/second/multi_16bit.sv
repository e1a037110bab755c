reg start = 0;
reg [15:0] ain, bin;
reg [31:0] product;
wire [31:0] yout;
wire done;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .start, .ain, .bin, .yout, .done);
always @(drive) {ain, bin} = chance(8) ? -1 : $random;
// The description never clears the product but by reset, so each multiplication follows one.
task run;
  repeat (30) begin
    restart;
    repeat ({$random} % 20) begin
      cycle;
      if ({done, yout} !== 0) fail("done or yout is not 0 before start");
    end
    start = 1;
    for (integer edges = 1; edges < 20; edges++) begin
      cycle;
      if (edges == 1) product = ain * bin;
      if (done !== (edges == 17)) fail("done must be high for the one cycle after the count reaches 16");
      if (edges >= 17 && yout !== product) fail("yout is not the product of the operands at the start");
    end
    start = 0;
  end
endtask
