reg write_en, read_en;
reg [7:0] write_addr, read_addr;
reg [5:0] write_data, model;
reg [47:0] words;
wire [5:0] read_data;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .write_en, .write_addr, .write_data, .read_en, .read_addr, .read_data);
// Reading a word while it is written is left open.
always @(drive) begin
  {write_data, write_addr, read_addr} = {6'($random), 8'({$random} % 8), 8'({$random} % 8)};
  {write_en, read_en} = {chance(2) && write_addr != read_addr, !chance(4)};
end
always @(posedge clk) begin
  model <= read_en && !reset ? words[6 * read_addr +: 6] : 0;
  if (reset) words <= 0;
  else if (write_en) words[6 * write_addr +: 6] <= write_data;
end
always @(sample) if (read_data !== model) fail("read_data is wrong");
always @(sample_early_reset) if (read_data !== 0) fail("the reset is not asynchronous");
task run; random_runs(8, 100, 0); endtask
