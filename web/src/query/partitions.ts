type Run = [first: number, last: number];

/** The readable items of a list such as `0,2,5-7`. The server reports the others. */
function runsOf(list: string): Run[] {
  return list.split(",").flatMap((item): Run[] => {
    const [, first, last] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(item) ?? [];
    return first ? [[Number(first), Number(last ?? first)]] : [];
  });
}

export function listsPartition(list: string, partition: number): boolean {
  return runsOf(list).some(([first, last]) => first <= partition && partition <= last);
}

/** The list with one partition added or removed. */
export function togglePartition(list: string, partition: number): string {
  const runs = listsPartition(list, partition)
    ? runsOf(list).flatMap(([first, last]): Run[] => [
        [first, Math.min(last, partition - 1)],
        [Math.max(first, partition + 1), last],
      ])
    : [...runsOf(list), [partition, partition] as Run];
  const joined: Run[] = [];
  for (const [first, last] of runs.filter(([a, b]) => a <= b).sort((a, b) => a[0] - b[0])) {
    const previous = joined.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else joined.push([first, last]);
  }
  return joined.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}
