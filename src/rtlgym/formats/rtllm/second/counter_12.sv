reg valid_count;
wire [3:0] out;
reg [3:0] model;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .valid_count, .out);
always @(drive) valid_count = !chance(3);
always @(posedge clk) model <= reset ? 0 : (model + valid_count) % 12;
always @(sample) if (out !== model) fail("out is wrong");
task run; random_runs(8, 200, 0); endtask
