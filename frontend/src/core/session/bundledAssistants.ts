import type { Client } from "../client/client";
import { Assistants } from "./assistants";
import { sessionCode } from "./sessionCode";

/** `Assistants` with all their code at hand, as the package exports them. */
export class BundledAssistants extends Assistants {
  constructor(client: Client) {
    super(client, async () => sessionCode);
  }
}
