reg sign = 0, opn_valid = 0;
reg [7:0] dividend = 1, divisor = 1, quotient, remainder;
wire res_valid;
wire [15:0] result;
wire signed [9:0] x = $signed({sign & dividend[7], dividend}), y = $signed({sign & divisor[7], divisor});
rtlgym_optional_ready rtlgym_dut (
  .clk, .rst(reset), .sign, .opn_valid, .res_ready(1'b1), .dividend, .divisor, .res_valid, .result
);
task request;
  {sign, dividend} = $random;
  divisor = 1 + {$random} % (chance(2) ? 254 : 9);
  opn_valid = 1;
  cycle;
  opn_valid = 0;
endtask
task run;
  restart;
  repeat (3) begin
    repeat (30) begin
      request;
      for (integer waited = 0; waited < 200 && res_valid === 0; waited++) cycle;
      quotient = x / y;
      remainder = x % y;
      if (res_valid !== 1 || result[7:0] !== quotient) fail("the quotient is wrong");
      // The description gives a signed remainder no sign.
      if (result[15:8] !== remainder && !(sign && result[15:8] === -remainder)) fail("the remainder is wrong");
      repeat (2 + {$random} % 3) cycle;
    end
    request;
    restart;
    repeat (40) begin
      cycle;
      if (res_valid !== 0) fail("res_valid is not low after a reset, with no request");
    end
  end
endtask
