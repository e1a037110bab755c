reg pass_request = 0;
wire [7:0] clock;
wire red, yellow, green;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .pass_request, .clock, .red, .yellow, .green);
localparam [2:0] RED = 3'b100, YELLOW = 3'b010, GREEN = 3'b001;
wire [2:0] lit = {red, yellow, green};

// The light stays on for `least` to `most` cycles. The button is pressed in cycle `pressed`, if that is not negative.
task light(input [2:0] colour, input integer least, input integer most, input integer pressed);
  integer cycles;
  reg [7:0] earlier;
  for (cycles = 0; cycles <= most && lit === colour; cycles++) begin
    {pass_request, earlier} = {cycles == pressed, clock};
    cycle;
    if (least == most && lit === colour && clock !== earlier - 8'd1) fail("clock does not count down");
  end
  pass_request = 0;
  if (cycles < least || cycles > most) fail("a light is on for the wrong time, or out of turn");
endtask

// How soon the first red comes, and whether the cycle of the request is one of the last ten, are open.
task run;
  integer pressed;
  repeat (2) begin
    restart;
    for (integer waited = 0; waited < 4 && lit === 0; waited++) cycle;
    light(RED, 6, 13, -1);
    for (integer round = 0; round < 4; round++) begin
      pressed = round == 0 ? -1 : round == 2 ? 53 : 1 + {$random} % 40;
      if (round % 2) light(GREEN, pressed + 10, pressed + 12, pressed);
      else light(GREEN, 60, 60, pressed);
      light(YELLOW, 5, 5, round - 1);
      light(RED, 10, 10, round - 1);
    end
    repeat (20) cycle;
  end
endtask
