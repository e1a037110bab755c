wire [3:0] out;
reg [3:0] model;
{{ top }} rtlgym_dut (.clk, .rst(reset), .out);
always @(posedge clk) model <= reset ? 0 : {model[2:0], model[3] == model[2]};
always @(sample) if (out !== model) fail("out is wrong");
task run; random_runs(6, 300, 0); endtask
