/** The names under which tasks count, and `status` and the summary read. All are totals over the crawl's life. */
export const counters = {
  seedsAccepted: "seeds.accepted",
  seedsInvalid: "seeds.invalid",
  /** Followed by the rule's name. A URL that is linked from many pages may count more than once. */
  rejectedBy: "urls.rejected.",
  /** Format version 1 rejected a trap's URLs. This one count falls, as they are taken up. */
  trappedByVersion1: "urls.rejected.trap",
  sitemapsRead: "sitemaps.read",
  urlsAdmitted: "urls.admitted",
  requests: "fetch.requests",
  retries: "fetch.retries",
  bytesFetched: "fetch.bytes",
  /** Replies that showed the crawl to be signed in. */
  signedIn: "fetch.signed-in",
  /** Orders that went back because their host's session was lost, and seeds that showed no session. */
  sessionLost: "fetch.session-lost",
  capturesArchived: "captures.archived",
  pagesWritten: "pages.written",
  /** Followed by the HTTP status. */
  pagesWithStatus: "pages.status.",
  /** Followed by the error's code. */
  pagesWithError: "pages.error.",
  /** Followed by the kind. */
  pagesOfKind: "pages.kind.",
  /** Followed by new, same, changed or gone. */
  pagesWithChange: "pages.change.",
  /** Pages that came whole when they were taken up again. Their earlier lines still count as they were. */
  pagesRecovered: "pages.recovered",
  /** Pages whose links were not followed, since they say nofollow. */
  pagesNofollow: "pages.nofollow",
  /** Links that the scope kept out, followed by the narrowest scope that has them. */
  outsideScope: "urls.outside.",
  /** Followed by done, limit or failed. */
  pagesRendered: "pages.rendered.",
  /** Checks for cloaking, followed by the verdict or by undecided. */
  pagesChecked: "pages.cloaking.",
  pagesLetGo: "pages.let-go",
  /** Pages whose line has the error of a plug-in's `onPage`. */
  pagesUndelivered: "pages.undelivered",
  spam: "pages.spam",
  duplicates: "pages.duplicates",
  deadLetters: "dead.letters",
} as const;

export const gauges = {
  /** URLs in the frontier that have no final outcome yet. */
  urlsQueued: "urls.queued",
  /** Hosts that have such URLs. */
  hostsQueued: "hosts.queued",
  /** URLs that have no whole capture and can be taken up again, followed by the cause. */
  urlsLeft: "urls.left.",
  /** Pages that a render, or another one, might add to, followed by the need. */
  pagesNeeding: "pages.scripts.",
  /** Parser tasks that have ever run with rendering on. A crawl with none has no renderer. */
  tasksRendering: "render.tasks",
  /** The url-router's tasks that have ever run with cloaking.enabled. A crawl with none has no comparer. */
  tasksChecking: "cloaking.tasks",
  hostsCloaking: "hosts.cloaking",
  /** Pages that were picked to be checked for cloaking, and whose check has not ended. */
  checksWaiting: "cloaking.waiting",
  /** url-filter tasks that send their URLs to the bridge. */
  tasksBridged: "regions.filters",
  /** Frontier tasks that wait because limits.pages is spent. */
  tasksAtPageLimit: "limit.pages",
  /** Hosts that wait because limits.pagesPerHost or limits.bytesPerHost is spent. */
  hostsAtLimit: "limit.hosts",
  /** Hosts that have queued URLs, and are blocked. */
  hostsBlocked: "hosts.blocked",
  /** Fetcher and dns tasks that wait because the network or the resolver is gone. */
  tasksOffline: "network.waiting",
  filesOpen: "files.open",
} as const;

/** The kinds of note, each of which keeps its latest few examples. */
export const notes = {
  /** "what was sent: why it is no seed" */
  invalidSeed: "invalid-seed",
  /** "URL: cause", for a seed that ended in an error or a status of 400 or more. */
  failedSeed: "failed-seed",
  /** "seed → target" */
  movedSeed: "moved-seed",
  /** "origin: cause" */
  robotsUnreachable: "robots-unreachable",
  /** The host and the pattern: "shop.test/list?*" */
  trapStopped: "trap-stopped",
  /** "host: what was seen" */
  sessionLost: "session-lost",
  /** "URL: plug-in (hook): cause" */
  pluginFailed: "plugin-failed",
  /** "URL: cause" */
  sitemapFault: "sitemap-fault",
  /** "URL: verdict" */
  cloaking: "cloaking",
  checkUndecided: "check-undecided",
} as const;
