reg clk_b = 0, reset_a = 0, reset_b = 0, data_en = 0, enabled, checking = 0;
reg [3:0] data_in = 0, held, model;
reg [1:0] crossed;
wire [3:0] dataout;
wire arstn = !(reset || reset_a), brstn = !(reset || reset_b);
{{ top }} rtlgym_dut (.clk_a(clk), .clk_b, .arstn, .brstn, .data_in, .data_en, .dataout);
// No edge of this clock meets one of the other.
initial #7 forever #70 clk_b = !clk_b;
always @(posedge clk or negedge arstn) {held, enabled} <= arstn ? {data_in, data_en} : 0;
always @(posedge clk_b or negedge brstn) {crossed, model} <= brstn ? {crossed[0], enabled, crossed[1] ? held : model} : 0;
always @(sample) if (checking && dataout !== model) fail("dataout is wrong");
task transfer;
  data_in = 1 + (data_in + {$random} % 14) % 15;
  repeat (1 + {$random} % 4) cycle;
  data_en = 1;
  repeat (5 + {$random} % 4) cycle;
  data_en = 0;
  repeat (10) cycle;
endtask
task run;
  restart;
  checking = 1;
  repeat (3) begin
    repeat (8) transfer;
    reset_b = 1;
    repeat (3) cycle;
    reset_b = 0;
  end
  transfer;
  // The reference and the description differ on what comes out here, but it is never the new data.
  {checking, reset_a} = 1;
  transfer;
  if (dataout === data_in) fail("data passes while arstn is low");
endtask
