import pytest
import torch

from kabal.train import Muon


def after_steps(optimiser_for, shapes):
    """How far each weight has moved, under the same gradients."""
    random = torch.Generator().manual_seed(0)
    weights = [torch.randn(shape, generator=random).requires_grad_() for shape in shapes]
    before, optimiser = [weight.detach().clone() for weight in weights], optimiser_for(weights)
    for _ in range(5):
        for weight in weights:
            weight.grad = torch.randn(weight.shape, generator=random)
        optimiser.step()
    return [weight.detach() - old for weight, old in zip(weights, before, strict=True)]


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="torch has Muon from 2.9")
@pytest.mark.parametrize("decay", [0, 0.3])
def test_matrices_move_as_under_torchs_muon(decay):
    shapes = [(24, 8), (8, 24), (8, 24), (16, 12)]
    alike = {"momentum": 0.9, "adjust_lr_fn": "match_rms_adamw"}
    ours = after_steps(lambda weights: Muon(weights, 0.01, decay), shapes)
    theirs = after_steps(lambda weights: torch.optim.Muon(weights, 0.01, decay, **alike), shapes)
    for our, their in zip(ours, theirs, strict=True):
        assert (our - their).norm() < 0.03 * their.norm()  # torch rounds to bfloat16


def test_biases_and_output_layers_move_as_under_adam_and_do_not_decay():
    shapes = [(8,), (8, 1), (2, 8)]
    ours = after_steps(lambda weights: Muon(weights, 0.01, 0.3), shapes)
    theirs = after_steps(lambda weights: torch.optim.Adam(weights, 0.01, (0.9, 0.99)), shapes)
    torch.testing.assert_close(ours, theirs)


def test_a_saved_state_is_loaded_onto_the_device_of_the_parameters():
    here, there = torch.nn.Linear(4, 4), torch.nn.Linear(4, 4, device="meta")
    saved, resumed = Muon(here.parameters()), Muon(there.parameters())
    here(torch.ones(4)).sum().backward()
    saved.step()
    resumed.load_state_dict(saved.state_dict())
    devices = {key: t.device.type for state in resumed.state.values() for key, t in state.items()}
    assert devices == dict.fromkeys(["momentum", "exp_avg", "exp_avg_sq", "step"], "meta")
