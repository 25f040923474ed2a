import numpy as np
import pytest
from scipy.sparse import csr_matrix, identity

from learner.core.softmax import SCALES, best_scale


@pytest.mark.parametrize(("is_telling", "scale"), [(True, max(SCALES)), (False, min(SCALES))])
def test_cross_validation_trusts_words_as_far_as_they_foretell(is_telling, scale):
    rows = np.arange(80)
    words = rows // 4
    right = (words if is_telling else rows) % 2 == 0
    matrix = csr_matrix((np.ones(80), (rows, words)))
    assert best_scale(matrix, np.zeros(80), right, rows, 50, identity(20, format="csr"), rows % 4) == scale
