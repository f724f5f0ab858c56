// Why no socket opens though the server answers requests. A browser does not say, so a cause is named only on evidence:
// the browser's report of a policy violation, or the server's word that a handshake came without its upgrade.

import type { SocketAttempt } from "../generated/wire";
import { newId } from "../ids";
import { createStore, type Unsubscribe } from "../store";
import type { Http } from "./http";

/** `proxy` drops the upgrade. `policy` is the page's Content-Security-Policy. */
export type SocketFault = "proxy" | "policy" | "unknown";

/** Once may be a server that came up between the socket's attempt and the request. */
const FAILURES_UNTIL_UNKNOWN = 3;

export class SocketDiagnosis {
  readonly fault = createStore<SocketFault | null>(null);
  /** What the next handshakes call themselves, once one has failed while a request went through. */
  attempt: string | undefined;
  private failures = 0;
  /** Goes up with each `clear`, after which an answer that was on its way says nothing. */
  private epoch = 0;

  constructor(
    private readonly http: Pick<Http, "request">,
    /** Whether the server takes this client's requests. */
    private readonly takesRequests: () => Promise<boolean>,
  ) {}

  /** A socket has opened, or the server is away or refuses this user. */
  clear(): void {
    this.epoch++;
    this.failures = 0;
    this.attempt = undefined;
    this.fault.set(null);
  }

  /** Hears of a policy that forbids the socket at `url`. A browser may report only the origin of what it blocked. */
  watchPolicy(url: string): Unsubscribe {
    const hear = ({ blockedURI, disposition }: SecurityPolicyViolationEvent) => {
      const isThisSocket = blockedURI === url || blockedURI === new URL(url).origin;
      if (isThisSocket && disposition === "enforce") this.fault.set("policy");
    };
    globalThis.document?.addEventListener("securitypolicyviolation", hear);
    return () => globalThis.document?.removeEventListener("securitypolicyviolation", hear);
  }

  async failedToOpen(): Promise<void> {
    const { epoch, attempt } = this;
    const isServerUp = await this.takesRequests();
    const isDropped = isServerUp && attempt !== undefined && (await this.wasUpgradeDropped(attempt));
    if (epoch !== this.epoch || this.fault.get() === "policy") return;
    if (!isServerUp) return this.clear();
    this.attempt ??= newId();
    this.failures++;
    if (isDropped) this.fault.set("proxy");
    // Of several dashboards, only the one that got the handshake knows of it. So a known cause is kept.
    else if (this.failures >= FAILURES_UNTIL_UNKNOWN && !this.fault.get()) this.fault.set("unknown");
  }

  private async wasUpgradeDropped(attempt: string): Promise<boolean> {
    const result = await this.http.request<SocketAttempt>("GET", `/api/events/attempts/${attempt}`);
    return result.ok && result.value.upgradeDropped;
  }
}
