// Work that waits on the server. Each task has one run at a time, and the newest wins.

import { Failure } from "./api.js";
import { redraw } from "./redraw.js";

// The tasks whose last run failed and that wait to be tried again, oldest first.
export const failed = new Set();

export class Task {
  failure = null;
  #run = null;
  #work = null;

  get running() {
    return this.#run !== null;
  }

  // Ends the requests of this run; the server then stops their searches.
  cancel() {
    this.#run?.abort();
    this.#run = this.failure = null;
    failed.delete(this);
    redraw();
  }

  async run(work) {
    this.cancel();
    const run = (this.#run = new AbortController());
    this.#work = work;
    try {
      await work(run.signal);
    } catch (error) {
      if (run.signal.aborted) return;
      if (!(error instanceof Failure)) throw error;
      this.failure = error;
      failed.add(this);
    } finally {
      if (this.#run === run) this.#run = null;
      redraw();
    }
  }

  retry() {
    this.run(this.#work);
  }
}
