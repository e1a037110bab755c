reg din_serial, din_valid;
wire [7:0] dout_parallel;
wire dout_valid;
reg [7:0] word;
reg [2:0] count = 0;
reg just_ended = 0;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .din_serial, .din_valid, .dout_parallel, .dout_valid);
{% include "scoreboard.sv" %}
// The reference needs a word's bits in a row, and a pause after each word.
always @(drive) {din_serial, din_valid} = {chance(2), reset || count != 0 || !idle && !just_ended && !chance(3)};
always @(sample) begin
  just_ended = !reset && din_valid && count == 7;
  if (din_valid) {word, count} = {word[6:0], din_serial, count + 3'd1};
  if (reset) count = 0;
  if (just_ended) send(word);
  receive(dout_valid, dout_parallel);
end
task run; random_runs(8, 120, 20); endtask
