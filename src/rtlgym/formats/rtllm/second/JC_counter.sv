wire [63:0] Q;
reg [63:0] model;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .Q);
always @(posedge clk) model <= reset ? 0 : {!model[0], model[63:1]};
always @(sample) if (Q !== model) fail("Q is wrong");
task run; random_runs(3, 300, 0); endtask
