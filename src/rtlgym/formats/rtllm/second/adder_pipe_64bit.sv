reg i_en;
reg [63:0] adda, addb;
wire [64:0] result;
wire o_en;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .i_en, .adda, .addb, .result, .o_en);
{% include "scoreboard.sv" %}
always @(drive) begin
  i_en = !idle && !chance(3);
  adda = {$random, $random};
  addb = chance(3) ? ~adda + (64'd1 << {$random} % 64) : {$random, $random};
end
always @(sample) begin
  if (i_en) send({1'b0, adda} + addb);
  receive(o_en, result);
end
task run; random_runs(4, 90, 70); endtask
