"""How many bytes a user may store."""

from codraft_broker.log.quota import Quota
from codraft_contracts import limits
from codraft_contracts.sites import Sites
from codraft_contracts.users import User


def share_of(sites: Sites, quota: Quota, user: User) -> int:
    """0 is no limit. In a small store the default gives way, and a share that an operator chose does not."""
    share_bytes = sites.of(user.site).shares.stored_bytes
    if quota.limit_bytes and share_bytes == limits.STORED_BYTES_PER_USER:
        return min(share_bytes, max(1, quota.limit_bytes // limits.DEFAULT_SHARES_PER_STORE))
    return share_bytes
