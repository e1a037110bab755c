verilog:
  resources_servers:
    verilog:
      entrypoint: app.py
      domain: coding
      arguments: [generated, --reward, staged]

verilog_simple_agent:
  responses_api_agents:
    simple_agent:
      entrypoint: app.py
      resources_server: {type: resources_servers, name: verilog}
      model_server: {type: responses_api_models, name: policy_model}

verilog_environment_server:
  environment_servers:
    legacy_agent:
      entrypoint: app.py
      agent_server: {type: responses_api_agents, name: verilog_simple_agent}
