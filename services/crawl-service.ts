import type { Handlers, Input, Service, ServiceShape, TableSpecs, Task, Topics } from "../runtime/service.js";
import { defineService } from "../runtime/service.js";
import { type Table, table } from "../runtime/table.js";
import type { Control } from "../schemas/control.js";
import { Resending, Steering } from "../schemas/tables/steering.js";
import { topics } from "../schemas/topics.js";
import type { Settings } from "../settings/settings.js";
import type { Environment } from "./environment.js";
import { redeliver } from "./resend.js";
import { steeredBy, steeredSettingsOf, unsteered } from "./steering.js";

export interface CrawlTask<O extends Topics = Topics, T extends TableSpecs = TableSpecs> extends Task<O, T> {
  /** The process's settings, with the changes from crawl.control. A new object after each change. */
  readonly settings: Settings;
  /** How many changes the task has seen. Topics have no order among them, so a UrlBatch says which it needs. */
  readonly settingsVersion: number;
  readonly steering: Steering;
}

export interface CrawlHandlers<I extends Topics> extends Handlers<I> {
  /** Gets each record of crawl.control, after `task.settings` has followed it. Any change of settings has kind set. */
  control?(record: Control): void | Promise<void>;
}

export interface CrawlService<I extends Topics, O extends Topics, T extends TableSpecs> extends ServiceShape<I, O, T> {
  /** It acts on its restored state at once, so it must first know what was steered while it did not run. */
  readsSteeringFirst?: boolean;
  prepare?(environment: Environment): void;
  start(task: CrawlTask<O, T>, environment: Environment): CrawlHandlers<I> | Promise<CrawlHandlers<I>>;
}

const steeringKey = "settings";
const changesSettings = new Set<Control["kind"]>(["set", "unset", "adopt"]);

/** A service that also reads crawl.control, as all eight do. */
export function crawlService<I extends Topics, O extends Topics, T extends TableSpecs>(
  service: CrawlService<I, O, T>,
): Service<Environment> {
  const inputs = { control: topics.crawlControl, ...service.inputs };
  return defineService<Environment, Topics, Topics, TableSpecs>({
    ...service,
    inputs,
    tables: { steering: table(Steering), resent: table(Resending), ...service.tables },
    async start(task, environment) {
      const steeringTable = task.tables.steering as Table<Steering>;
      let steering = (await steeringTable.get(steeringKey)) ?? unsteered;
      function follow(control: Control, offset: number): void {
        if (offset < steering.readTo) return;
        steering = { ...steeredBy(steering, control), readTo: offset + 1 };
        steeringTable.put(steeringKey, steering);
      }
      if (service.readsSteeringFirst) {
        const unread = task.reread(topics.crawlControl, { from: steering.readTo, to: Number.POSITIVE_INFINITY });
        for await (const records of unread) for (const { value, offset } of records) follow(value, offset);
      }
      const steered = () => ({
        settings: steeredSettingsOf(environment.settings, steering),
        settingsVersion: steering.version,
        steering,
      });
      const crawlTask = Object.assign(task, steered());
      const handlers = await service.start(crawlTask as CrawlTask<O, T>, environment);

      const untyped = handlers as unknown as Handlers<Topics>;
      const on = { ...untyped.on, control };

      async function control(records: Input<unknown>[]): Promise<number> {
        for (const [index, { value, offset }] of (records as Input<Control>[]).entries()) {
          if (value.letter?.service === service.name) {
            await resend(value.letter.offset, value.at);
            // The record may have been large, so the runtime should see whether the step is full.
            return index + 1;
          }
          const { adopted } = steering;
          follow(value, offset);
          const isChange = changesSettings.has(value.kind) || steering.adopted !== adopted;
          Object.assign(crawlTask, isChange ? steered() : { steering });
          await handlers.control?.(isChange ? { ...value, kind: "set" } : value);
        }
        return records.length;
      }

      /** Once, however many commands ask for it. */
      async function resend(offset: number, at: number): Promise<void> {
        const resent = task.tables.resent as Table<Resending>;
        if (await resent.get(String(offset))) return;
        resent.put(String(offset), { at });
        await redeliver(task, inputs, on, offset);
      }

      return { ...untyped, on };
    },
  });
}
