"""GRPO on TRL's `GRPOTrainer`. Our episodes supply the rollouts and rewards; advantages and the loss are TRL's."""

from collections.abc import Sequence
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import split_tensor_dict

from rtlgym.episode import Episode
from rtlgym.episodes.rollout import roll_out
from rtlgym.grading.grader import Grader
from rtlgym.policies.local.kv_cache import can_share_prefixes
from rtlgym.policies.local.model import LocalModel
from rtlgym.policies.policy import Sampling
from rtlgym.training.backends.trl.packing import packed_log_probs, recompute_if_large
from rtlgym.training.backends.trl.trainer_setup import build
from rtlgym.training.backends.trl.vllm import OnVllm, vllm_config
from rtlgym.training.journal import Journal
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import RlSettings


class GroupedGRPOTrainer(GRPOTrainer):
    """The stock loss and gradients, one group at a time, so that a group shares its prompt or is skipped whole.

    It needs one group for each micro-batch, one generation for each step, and no KL or entropy term.
    """

    def _prepare_inputs(self, batch: Any) -> dict[str, Any]:
        """As the stock method, without its shuffle across groups."""
        index = self._step % self.args.steps_per_generation
        if index == 0:
            scored = self._generate_and_score_completions(batch)
            self._groups = split_tensor_dict(scored, self.args.steps_per_generation)
        group = self._groups[index]
        # Padding that only other groups need would shift absolute positions, perhaps past the model's last.
        prompt, reply = group["prompt_mask"].any(0), group["completion_mask"].any(0)
        columns = dict.fromkeys(("prompt_ids", "prompt_mask"), prompt)
        columns |= dict.fromkeys(("completion_ids", "completion_mask", "tool_mask"), reply)
        return {name: value[:, columns[name]] if name in columns else value for name, value in group.items()}

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        # Real advantages have both signs. Equal rewards can leave rounding errors of one sign, which Adam magnifies.
        if inputs["advantages"].min() < 0 < inputs["advantages"].max():
            return super()._compute_loss(model, inputs)
        if self.accelerator.num_processes > 1:  # The others would wait for ever for a process that skipped its turn.
            return super()._compute_loss(model, inputs | {"advantages": 0 * inputs["advantages"]})
        return 0 * sum(weight.sum() for weight in model.parameters() if weight.requires_grad)

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, **options: Any
    ) -> tuple[Any, Any, Any]:
        if not can_share_prefixes(self.model.config):
            with recompute_if_large(self.model, input_ids.numel()):
                stock = super()._get_per_token_logps_and_entropies
                return stock(model, input_ids, attention_mask, logits_to_keep, **options)
        present = attention_mask.bool()
        scored = present.clone()
        scored[:, :-logits_to_keep] = False
        with self.accelerator.autocast():
            log_probs, entropies = packed_log_probs(model, self.model, input_ids, present, scored)
        return log_probs[:, -logits_to_keep:], entropies[:, -logits_to_keep:], None


def make_trainer(
    plan: Plan,
    settings: RlSettings,
    model: LocalModel,
    grader: Grader,
    journal: Journal,
    trainer_class: type = GroupedGRPOTrainer,
    **own: Any,
) -> Any:
    sampling = Sampling(settings.max_tokens, settings.temperature, settings.seed)
    processes = join_processes()
    sampling = sampling if processes.is_main else sampling.for_part(-processes.rank)

    def rollout_func(ids: list[str], trainer: Any) -> dict[str, Any]:
        """TRL's prompts only count the rollouts. The problems are chosen when their step begins."""
        step = trainer.state.global_step
        tasks = [task for task in processes.share(journal.tasks(step)) for _ in range(settings.group_size)]
        policy = OnVllm(model, trainer.vllm_generation) if settings.vllm else model
        episodes = roll_out(tasks, policy, grader, sampling.for_part(step), settings.episode_settings)
        rewards = journal.score(processes.gather(episodes), settings)
        return _as_rollouts(episodes) | {"episode_reward": processes.share(rewards)}

    def reward(episode_reward: list[float | None], **columns: Any) -> list[float | None]:
        return episode_reward

    config = {
        "num_generations": settings.group_size,
        "per_device_train_batch_size": settings.group_size,
        "gradient_accumulation_steps": plan.batch_size // processes.size,
        "max_completion_length": settings.max_tokens,
        "temperature": settings.temperature,
        "shuffle_dataset": False,
        "disable_dropout": True,
        **(vllm_config(model) if settings.vllm else {}),
    }
    dataset = Dataset.from_dict({"prompt": [str(index) for index in range(plan.steps * plan.batch_size)]})
    own |= {"train_dataset": dataset, "rollout_func": rollout_func, "reward_funcs": reward}
    return build(trainer_class, GRPOConfig, plan, model, journal, config=config, **own)


def _as_rollouts(episodes: Sequence[Episode]) -> dict[str, Any]:
    """The prompt is all that precedes the first trained turn. After it, `env_mask` marks the trained tokens."""
    prompts, completions, masks = [], [], []
    for episode in episodes:
        tokens = [token for turn in episode.turns for token in turn.tokens]
        trained = [int(turn.trained) for turn in episode.turns for _ in turn.tokens]
        start = trained.index(1)
        prompts.append(tokens[:start])
        completions.append(tokens[start:])
        masks.append(trained[start:])
    return {"prompt_ids": prompts, "completion_ids": completions, "env_mask": masks, "logprobs": None}
