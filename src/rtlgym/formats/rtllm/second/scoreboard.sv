// Results must come out in order and once each, after any latency. What an output holds between them is open.
reg [64:0] awaited [0:63];
reg [5:0] sent = 0, received = 0;
task send(input [64:0] value);
  awaited[sent] = value;
  sent++;
endtask
task receive(input valid, input [64:0] value);
  if (reset) received = sent;
  if (valid === 1 && sent != received) begin
    if (value !== awaited[received]) fail("a result is wrong");
    received++;
  end else if (valid !== 0) fail("the valid output is not low, though no result is due");
  if (6'(sent - received) > 48) fail("results do not come out");
endtask
always @(drained) if (sent != received) fail("a result never came out");
