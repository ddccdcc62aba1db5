"""The loans that the bridge holds. They outlast each Borrow stream, which a proxy may drop.

A loan is a batch of replications that the server has handed out, and a repayment is its outcomes.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

from manyrun.v1.cluster_pb2 import BorrowRequest, Demand, HeldLoan, Loan, Repayment

Send = Callable[[BorrowRequest], None]


class Ledger:
    def __init__(self) -> None:
        self._send: Send = lambda _: None
        self._demand = Demand()
        self._owed: dict[int, tuple[Loan, float]] = {}  # By id, with the time at which each came.
        # Repayments that a dropped stream may have lost. The server answers each with a new loan,
        # if it has more to lend, so there are never more of these than loans held at once.
        self._unanswered: deque[tuple[HeldLoan, BorrowRequest]] = deque()

    def reconnect(self, send: Send) -> set[str]:
        """Renews every loan on a new stream. Returns the keys of their specs."""
        self._send = send
        held = [_held(*entry) for entry in self._owed.values()]
        held += [loan for loan, _ in self._unanswered]
        first = BorrowRequest(demand=self._demand)
        first.demand.held.extend(held)
        send(first)
        for _, repayment in self._unanswered:
            send(repayment)
        return {entry.loan.spec_key for entry in held}

    def state_demand(self, demand: Demand) -> None:
        if demand != self._demand:
            self._demand = demand
            self._send(BorrowRequest(demand=demand))

    def borrow(self, loan: Loan) -> None:
        self._owed[loan.id] = loan, time.monotonic()
        if self._unanswered:
            self._unanswered.popleft()

    def copies_of(self, loan: Loan) -> list[Loan]:
        """The loan, and any that repeat its work because the server took it to be overdue."""
        return [other for other, _ in self._owed.values() if other.task == loan.task]

    def repay(self, loan: Loan, outcomes: bytes) -> None:
        """Empty `outcomes` hand the work back undone."""
        if entry := self._owed.pop(loan.id, None):
            repayment = BorrowRequest(repayment=Repayment(loan=loan.id, outcomes=outcomes))
            self._send(repayment)
            if outcomes:
                self._unanswered.append((_held(*entry), repayment))

    def forget(self, spec_key: str) -> None:
        """The loans of an experiment that has ended need no repayment."""
        self._owed = {id: e for id, e in self._owed.items() if e[0].spec_key != spec_key}
        self._unanswered = deque(e for e in self._unanswered if e[0].loan.spec_key != spec_key)


def _held(loan: Loan, since: float) -> HeldLoan:
    return HeldLoan(loan=loan, seconds=time.monotonic() - since)
