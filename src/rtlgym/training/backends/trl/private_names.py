"""What we use of TRL, transformers and torch that they do not promise to keep. A test checks each against the library.

Each is `module:attribute`, with the parameters that we pass or receive by name or place.
"""

PRIVATE_NAMES: dict[str, tuple[str, ...]] = {
    # Overridden or called by our trainers.
    "trl:GRPOTrainer._prepare_inputs": ("self", "generation_batch"),
    "trl:GRPOTrainer._generate_and_score_completions": ("self", "inputs"),
    "trl:GRPOTrainer._compute_loss": ("self", "model", "inputs"),
    "trl:GRPOTrainer._get_per_token_logps_and_entropies": (
        *("self", "model", "input_ids", "attention_mask", "logits_to_keep"),
        *("batch_size", "compute_entropy", "compute_aux_loss"),
    ),
    # Not exported by their packages.
    "trl.trainer.utils:add_fused_lm_head": ("model", "temperature", "outputs"),
    "trl.trainer.utils:split_tensor_dict": ("tensor_dict", "num_chunks"),
    "trl.data_utils:common_prefix_length": (),
    "trl.models.utils:disable_gradient_checkpointing": ("model",),
    "trl.chat_template_utils:get_chat_template_end_of_turn_token_id": (),
    "trl.generation.vllm_generation:VLLMGeneration.generate": ("self", "prompts", "images", "num_generations"),
    "trl.generation.vllm_generation:VLLMGeneration.sync_weights": ("self",),
    "transformers.cache_utils:DynamicLayer.update": (),
    "transformers.pytorch_utils:Conv1D": (),
    "torch.cpu:_is_avx512_bf16_supported": (),
}

PRIVATE_ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "trl:GRPOTrainer.__init__": ("_step", "_metrics", "_last_loaded_step", "aux_loss_enabled", "vllm_generation"),
    "transformers:TrainingArguments._setup_devices.func": ("_n_gpu",),
    "trl:SFTTrainer.__init__": ("_metrics",),
    "trl.generation.vllm_generation:VLLMGeneration.__init__": ("temperature", "top_p", "max_completion_length"),
}
"""The attributes that we read or set, by the function that makes them."""
