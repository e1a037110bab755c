reg [7:0] data_in;
reg valid_in, probing = 0, any_gaps = 0, may_pause;
wire valid_out;
wire [9:0] data_out;
reg [9:0] sum;
reg [1:0] count;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .data_in, .valid_in, .valid_out, .data_out);
{% include "scoreboard.sv" %}
always @(drive) begin
  data_in = $random;
  valid_in = !probing && !idle && !((any_gaps || may_pause === 1) && chance(2));
end
always @(sample) begin
  may_pause = !reset && valid_in && count == 3;
  if (reset) count = 0;
  else if (valid_in) begin
    sum = (count ? sum : 0) + data_in;
    count++;
    if (count == 0) send(sum);
  end
  if (!probing) receive(valid_out, data_out);
  else if (!reset && valid_out !== 0) any_gaps = 0;
end
// The reference heeds valid_in only in the cycle after a fourth input. A design that does better is held to it.
task run;
  random_runs(6, 100, 0);
  probing = 1;
  restart;
  any_gaps = 1;
  repeat (20) cycle;
  probing = 0;
  if (any_gaps) random_runs(6, 100, 10);
endtask
