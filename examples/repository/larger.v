module larger (input [3:0] a, input [3:0] b, output [3:0] y);
  assign y = a > b ? a : b;
endmodule
