module digit(input clk, input rst, output reg [3:0] q);
  always @(posedge clk) q <= rst || q == 10 ? 0 : q + 1;
endmodule
