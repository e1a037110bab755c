reg [1:0] fetch;
reg [7:0] data, first, second;
wire [2:0] ins;
wire [4:0] ad1;
wire [7:0] ad2;
{{ top }} rtlgym_dut (.clk, .rst(reset_n), .fetch, .data, .ins, .ad1, .ad2);
always @(drive) {fetch, data} = $random;
always @(posedge clk) {first, second} <= reset ? 0 : {fetch == 1 ? data : first, fetch == 2 ? data : second};
always @(sample) if ({ins, ad1, ad2} !== {first, second}) fail("ins, ad1 or ad2 is wrong");
task run; random_runs(6, 60, 0); endtask
