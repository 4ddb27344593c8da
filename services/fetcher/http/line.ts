import type { Socket } from "node:net";

/** An open way to a host. */
export interface Line {
  socket: Socket;
  /** What lies beneath any TLS. */
  tcp: Socket;
  /** Null through a proxy. */
  address: string | null;
}
