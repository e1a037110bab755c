reg winc = 0, rinc = 0, write_reset = 0, read_reset = 0;
reg [WIDTH-1:0] wdata = 0, stored [0:DEPTH-1];
wire [WIDTH-1:0] rdata;
wire wfull, rempty;
integer writes, reads;
{{ top }} #(.WIDTH(WIDTH), .DEPTH(DEPTH)) rtlgym_dut (
  .wclk(clk), .rclk(!clk), .wrstn(!(reset || write_reset)), .rrstn(!(reset || read_reset)),
  .winc, .rinc, .wdata, .wfull, .rempty, .rdata
);
// The flags get time to cross the clock domains. The reference's lag by a cycle, so it overflows in a burst.
task settle;
  repeat (6) cycle;
  if ({wfull, rempty} !== {writes - reads == DEPTH, writes == reads}) fail("wfull or rempty is wrong");
endtask
task operate(input write);
  {winc, rinc, wdata} = {write, !write, WIDTH'($random)};
  cycle;
  {winc, rinc} = 0;
  if (write && writes - reads < DEPTH) begin
    stored[writes % DEPTH] = wdata;
    writes++;
  end
  if (!write && writes > reads) begin
    if (rdata !== stored[reads % DEPTH]) fail("rdata is wrong");
    reads++;
  end
  settle;
endtask
{% for port in ["wdata", "rdata"] %}
always @(sample) if ($bits(rtlgym_dut.{{ port }}) != $bits({{ port }})) fail("{{ port }} has the wrong width");
{% endfor %}
task run;
  restart;
  {writes, reads} = 0;
  settle;
  for (integer phase = 0; phase < 4; phase++) repeat (2 * DEPTH) operate(chance(8) == phase % 2);
  // Each reset clears its own side's pointer.
  restart;
  {writes, reads} = 0;
  for (integer step = 0; step < 5; step++) operate(step < 3);
  read_reset = 1;
  repeat (2) cycle;
  {read_reset, reads} = 0;
  settle;
  operate(0);
  read_reset = 1;
  repeat (2) cycle;
  {read_reset, reads, write_reset} = 1;
  repeat (2) cycle;
  {write_reset, writes} = 0;
  settle;
endtask
