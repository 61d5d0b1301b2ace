export interface Slot {
  /** With `rest`, the holder is idle, and is told to give way once somebody waits. */
  offer(rest: (() => void) | undefined): void;
  release(): void;
}

/** The cap on open conversations. First come, first served. */
export class Slots {
  #free: number;
  readonly #waiting = new Set<(slot: Slot) => void>();
  /** The longest idle first. */
  readonly #idle = new Map<Slot, () => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** Whether `take` would not have to wait. */
  get hasRoom() {
    return this.#free > 0 || this.#idle.size > 0;
  }

  take(signal: AbortSignal) {
    signal.throwIfAborted();
    return new Promise<Slot>((resolve, reject) => {
      const leave = () => {
        this.#waiting.delete(grant);
        reject(signal.reason);
      };
      const grant = (slot: Slot) => {
        signal.removeEventListener("abort", leave);
        resolve(slot);
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.add(grant);
      this.#share();
    });
  }

  #share() {
    const [grant] = this.#waiting;
    if (!grant) return;
    if (this.#free === 0) return this.#idle.values().next().value?.();
    this.#free--;
    this.#waiting.delete(grant);
    grant(this.#newSlot());
  }

  #newSlot() {
    const slot: Slot = {
      offer: (rest) => {
        if (rest) this.#idle.set(slot, rest);
        else this.#idle.delete(slot);
        this.#share();
      },
      release: () => {
        this.#idle.delete(slot);
        this.#free++;
        this.#share();
      },
    };
    return slot;
  }
}
