/** Compares two backends' answers to one list of requests, however each split it into batches. */

import type { Paths } from "pathwave";

export interface Agreement {
  compared: number;
  different: number;
}

/** Compares as many answers as both have: the status, the exact cost and every point. */
export function compare(first: Paths[], second: Paths[]): Agreement {
  const agreement = { compared: 0, different: 0 };
  const others = answersOf(second);
  for (const answer of answersOf(first)) {
    const other = others.next();
    if (other.done) break;
    const { status, cost, points } = other.value;
    const same =
      answer.status === status &&
      answer.cost === cost &&
      answer.points.length === points.length &&
      answer.points.every((value, index) => value === points[index]);
    agreement.compared++;
    if (!same) agreement.different++;
  }
  return agreement;
}

function* answersOf(batches: Paths[]) {
  for (const paths of batches) {
    for (let index = 0; index < paths.length; index++) {
      const { statuses, integerCosts } = paths;
      yield { status: statuses[index], cost: integerCosts[index], points: paths.path(index) };
    }
  }
}
