import pytest
import torch
import transformers

from zoomqa.training.drawing import IGNORED, greedy_and_drawn

END = 1
TOKENS = {"vocab_size": 6, "pad_token_id": 0, "eos_token_id": END, "decoder_start_token_id": 0}
CONFIGS = {
    "t5": transformers.T5Config(d_model=16, d_kv=4, d_ff=16, num_layers=1, num_heads=2, **TOKENS),
    "bart": transformers.BartConfig(
        d_model=16, encoder_layers=1, decoder_layers=1, init_std=0.4, **TOKENS
    ),
}


@pytest.mark.parametrize("kind", CONFIGS)
@torch.no_grad()
def test_each_answer_is_written_as_if_it_were_alone(kind, monkeypatch):
    torch.manual_seed(0)
    model = transformers.AutoModelForSeq2SeqLM.from_config(CONFIGS[kind]).eval()
    states, mask = torch.randn(3, 5, 16), torch.arange(5) < torch.tensor([[5], [2], [4]])
    offered, multinomial = [], torch.multinomial
    monkeypatch.setattr(torch, "multinomial", lambda p, n: offered.append(p) or multinomial(p, n))
    labels = greedy_and_drawn(model, states, mask, draws=4, most_tokens=8).flatten(0, 1)

    written = labels != IGNORED
    assert len(set(written.sum(dim=1).tolist())) > 2  # Some left the batch before others.
    assert torch.equal(written[:, 1:], written[:, :-1] & (labels[:, :-1] != END))
    rows = torch.arange(3).repeat_interleave(5)
    alone = model(encoder_outputs=(states[rows],), attention_mask=mask[rows], labels=labels).logits
    for step, probabilities in enumerate(offered):
        torch.testing.assert_close(probabilities, alone[written[:, step], step].softmax(dim=-1))
    assert torch.equal(labels[::5][written[::5]], alone[::5].argmax(dim=-1)[written[::5]])
