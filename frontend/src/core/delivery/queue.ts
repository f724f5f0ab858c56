// What a page must tell the server, however long that takes: receipts, the outcomes of submits, Stops, Ends and
// Disconnects.
//
// There is one rule for failure. A delivery is done when the server accepts it, or refuses it with one of its
// `finalCodes`. After any other answer it stays in the queue and is shown to the person. It is sent again after a
// growing wait, whenever the socket opens, and on "Try again".
//
// The queue is in memory. Whoever adds a delivery also stores it, and adds it again after a reload.

import { backOffMs } from "../client/backOff";
import type { Client } from "../client/client";
import type { Result } from "../client/http";
import { same } from "../form/canonical";
import type { Refusal } from "../generated/wire";
import { createQueue, createStore } from "../store";

export interface Delivery {
  /** A delivery replaces an earlier one that has the same id and another body. */
  id: string;
  /** The body is sent here. Sending it twice must have no second effect. */
  path: string;
  /** POST by default. */
  method?: "POST" | "PATCH";
  body: unknown;
  headers?: Record<string, string>;
  /** Sequential deliveries go one at a time, in the order given. Any other waits for nothing. */
  sequential?: boolean;
  /** The refusals which say that the server will never have a use for this. */
  finalCodes: Refusal["code"][];
  /** What the person is told while it is failing, such as "The assistant has not been stopped yet." */
  failureText: string;
  onDone(result: Result<unknown>): void;
}

export interface Pending {
  delivery: Delivery;
  /** Why the last attempt failed, if one has. */
  error?: string;
}

interface Item extends Pending {
  failures: number;
  attempt?: Promise<void>;
  timer?: ReturnType<typeof setTimeout>;
}

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 15_000;

export class DeliveryQueue {
  readonly pending = createStore<Pending[]>([]);
  private readonly items = new Map<string, Item>();
  private readonly inOrder = createQueue();
  private closed = false;

  constructor(private readonly client: Client) {
    client.onOpen(this.retry);
  }

  /** Resolves once the delivery has been tried, whether or not that succeeded. */
  add(delivery: Delivery): Promise<void> {
    const earlier = this.items.get(delivery.id);
    if (earlier && same(earlier.delivery.body, delivery.body)) {
      earlier.delivery = delivery;
      return this.send(earlier);
    }
    const item: Item = { delivery, failures: 0, error: earlier?.error };
    this.items.set(delivery.id, item);
    this.publish();
    return this.send(item);
  }

  /** Tries everything now. */
  retry = async (): Promise<void> => {
    await Promise.all([...this.items.values()].map((item) => this.send(item)));
  };

  /** The client's user has gone. What is added from now on, such as their last Stop, is tried once. */
  close(): void {
    this.closed = true;
    for (const { timer } of this.items.values()) clearTimeout(timer);
  }

  /** Starts an attempt, unless one is under way. */
  private send(item: Item): Promise<void> {
    clearTimeout(item.timer);
    item.attempt ??= item.delivery.sequential ? this.inOrder(() => this.post(item)) : this.post(item);
    return item.attempt;
  }

  private async post(item: Item): Promise<void> {
    const { id, method = "POST", path, body, headers, finalCodes } = item.delivery;
    const isReplaced = () => this.items.get(id) !== item;
    if (isReplaced()) return;
    const result = await this.client.request(method, path, body, headers);
    item.attempt = undefined;
    if (isReplaced()) return;
    if (result.ok || finalCodes.includes(result.code)) {
      this.items.delete(id);
      item.delivery.onDone(result);
    } else {
      item.error = result.error;
      item.failures++;
      const wait = backOffMs(item.failures, FIRST_WAIT_MS, LONGEST_WAIT_MS);
      if (!this.closed) item.timer = setTimeout(() => this.send(item), wait);
    }
    this.publish();
  }

  private publish(): void {
    this.pending.set([...this.items.values()].map(({ delivery, error }) => ({ delivery, error })));
  }
}

const queues = new WeakMap<Client, DeliveryQueue>();

/** A client has one queue, which its sessions and its bridge share. */
export function deliveriesOf(client: Client): DeliveryQueue {
  const queue = queues.get(client) ?? new DeliveryQueue(client);
  queues.set(client, queue);
  return queue;
}
