import { routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer, Connection } from "../api/types";

/** A computer's connections, revoked ones included. */
export const useConnections = (computer: Computer, topics: string[] = []) =>
  useQuery<Connection[]>(routeOf(computer, "/connections"), ["connections", ...topics]);
