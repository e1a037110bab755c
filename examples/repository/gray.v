// Converts a binary number to Gray code: code is the number XOR itself shifted right by one bit.
module gray (input [3:0] number, output [3:0] code);
  assign code = number ^ (number >> 1);
endmodule
