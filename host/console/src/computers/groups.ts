import type { Computer } from "../api/types";

/** Computers that are no copies have no repository, and so one group with one unnamed branch. */
export interface Group {
  repository: string;
  branches: { branch: string; computers: Computer[] }[];
}

const distinct = (values: string[]) => [...new Set(values)].sort((a, b) => a.localeCompare(b));
const repositoryOf = (c: Computer) => c.copy?.repository ?? "";
const branchOf = (c: Computer) => (c.copy ? c.copy.branch || "No branch" : "");

export function groupsOf(all: Computer[]): Group[] {
  return distinct(all.map(repositoryOf)).map((repository) => {
    const copies = all.filter((c) => repositoryOf(c) === repository);
    const branches = distinct(copies.map(branchOf)).map((branch) => ({ branch, computers: copies.filter((c) => branchOf(c) === branch) }));
    return { repository, branches };
  });
}

/** What people call a repository: its folder's name. */
export const repositoryName = (path: string) =>
  path
    .replace(/[\\/]?\.git$/, "")
    .split(/[\\/]/)
    .at(-1);
