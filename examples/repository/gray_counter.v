// Counts in Gray code. A binary count goes up by one on each rising edge of clk at which en is high, and wraps round.
// code is always that count in Gray code. rst is synchronous and active high, and clears the count.
module gray_counter (input clk, input rst, input en, output [3:0] code);
  reg [3:0] count;
  always @(posedge clk)
    if (rst) count <= 0;
    else if (en) count <= count + 1;
  gray convert (.number(count), .code(code));
endmodule
