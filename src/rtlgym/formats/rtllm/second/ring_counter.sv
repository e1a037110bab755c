wire [7:0] out;
reg [7:0] model;
{{ top }} rtlgym_dut (.clk, .reset, .out);
always @(posedge clk) model <= reset ? 1 : {model[6:0], model[7]};
always @(sample) if (out !== model) fail("out is wrong");
task run; random_runs(6, 300, 0); endtask
