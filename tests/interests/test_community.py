import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from sklearn.linear_model import Ridge

from tagshelf import InterestFilter, read
from tagshelf.features.analyzer import Analyzer
from tagshelf.interests import community
from tagshelf.interests.community import Community
from tagshelf.interests.history import History
from tagshelf.interests.profiles import Profiles


def test_weights_are_a_ridge_regression_without_the_users_own_column(split):
    profiles = Profiles.learn(History.of(read(split[0])), Analyzer(), 0)
    model, user = Community(profiles), 7
    own = len(profiles.terms) + user
    resources = np.delete(model.resources.toarray(), own, axis=1)
    saved = profiles.bookmarks.toarray()[user]
    expected = Ridge(community.RIDGE, fit_intercept=False).fit(resources, saved).coef_
    ones = sp.csr_array(np.ones((2, len(expected) + 1)))
    weights = model.weights(np.array([3, user])).parts(ones, np.arange(2)).toarray()
    assert weights[1] == pytest.approx(np.insert(expected, own, 0), abs=1e-5)


@pytest.mark.parametrize("keep", [0.5, 0.8])
def test_the_threshold_keeps_the_stated_share_of_unseen_bookmarks(site, keep):
    """Each user's own bookmark of a new resource is hidden in turn, as it is for the threshold."""
    is_new = pl.col("resource").str.contains("[012]$")
    interests = InterestFilter(keep=keep).fit(read(site.filter(~is_new)))
    kept = []
    for user in interests.users[::2]:
        picks = interests.rank(read(site.filter(is_new, pl.col("user") != user)), user)
        kept += picks.join(site.filter(user=user), "resource", "semi")["interesting"].to_list()
    assert np.mean(kept) == pytest.approx(keep, abs=0.08)


def test_who_else_saved_it_is_enough(split):
    old, new = (rows.select("user", "resource") for rows in split[:2])
    picks = InterestFilter().fit(read(old)).rank(read(new), "u1", 10)
    assert picks["resource"].str.starts_with("1-").all()
    assert picks["because"].to_list() == [["saved by similar readers"]] * 10


def test_a_bare_list_of_known_resources_gets_their_tags_from_the_history(site):
    ids = read(site.select("resource").unique().with_columns(title=pl.lit("Untitled")))
    picks = InterestFilter().fit(read(site)).rank(ids, "u2", 10)
    assert picks["resource"].str.starts_with("2-").all()


def test_every_user_gets_a_full_list_even_if_nothing_matches(split):
    feed = pl.DataFrame({"resource": list("abc"), "title": ["Unheard of", "Nor this", "Or that"]})
    picks = InterestFilter().fit(read(split[0])).rank(read(feed))
    assert picks.height == 60 * 3
    assert not picks["interesting"].any()


def test_the_bounds_on_work_keep_the_topic(split, monkeypatch):
    monkeypatch.setattr(community, "EXACT", 20)
    monkeypatch.setattr(community, "CHAMPIONS", 1)
    picks = InterestFilter().fit(read(split[0])).rank(read(split[1]), top=3)
    topic = pl.col("user").str.slice(1).cast(int) % 6
    assert picks.select(pl.col("resource").str.head(1).cast(int) == topic).to_series().mean() > 0.98


def test_a_user_s_strongest_columns_find_the_same_picks_as_all(split, monkeypatch):
    interests, new = InterestFilter().fit(split[0]), read(split[1])
    monkeypatch.setattr(community, "SPARE", 0)
    monkeypatch.setattr(community, "BLOCK", 7)
    everything = interests.rank(new, top=5)
    monkeypatch.setattr(community, "PROPOSALS", 1)
    bounded = interests.rank(new, top=5)
    assert bounded.join(everything, ["user", "resource", "score"]).height > 0.9 * everything.height


def test_the_threshold_holds_for_candidates_that_few_have_saved_yet(split):
    old, new, hidden = split
    early = new.filter(pl.col("user").str.slice(1).cast(int) < 24)
    picks = InterestFilter().fit(old).rank(early, list(set(hidden["user"])), 999)
    assert picks.join(hidden, ["user", "resource"], "semi")["interesting"].mean() > 0.72
