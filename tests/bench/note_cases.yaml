# Model-labelled. The notes are made up, in the way that agents write them.
# Each question has the notes that it needs. One with a `?` may be shown or not, and any other is noise.
healthchecks/healthchecks:
  notes:
    lock: [Check.ping, "The row lock here prevents a deadlock with sendalerts under MySQL. Do not move the save out of the transaction."]
    dst: [Check.get_grace_start, "Cron schedules are evaluated in the check's timezone. A customer got false alarms when daylight saving ended, so convert to UTC last."]
    prune: [Check.prune, "Runs on every 100th ping, inside the request. It was the cause of the latency spikes in March."]
    channel: [Channel, "The value column holds JSON for most kinds of integration but plain text for old email and webhook rows."]
    workers: [hc/api/management/commands/sendalerts.py, "Production runs two copies of this command. Alerts must be claimed before they are sent, or users get them twice."]
    views: [hc/front/views.py, "Every view that changes a check must use the rw helpers, so that read-only team members get a 403."]
    lib: [hc/lib, "Nothing in this folder may import Django models."]
    curl: [hc/lib/curl.py, "We use pycurl and not requests because it lets us block private IP addresses after DNS resolution (SSRF)."]
    bucket: [TokenBucket, "Rate limits for login and password attempts are per email, not per IP, since many users share an office NAT."]
    report: [Profile.send_report, "Monthly reports are sent at a random time of day so that the SMTP provider does not throttle us."]
    tests: [., "Run the tests with ./manage.py test --parallel. They need no Postgres: SQLite is the default."]
    style: [., "The maintainer wants small commits, with a line in the changelog for every change that a user can see."]
  questions:
    how is a ping recorded: "lock prune?"
    deadlock on mysql: "lock"
    false alarms after daylight saving: "dst"
    why are there latency spikes: "prune"
    users get the same alert twice: "workers"
    why pycurl instead of requests: "curl lib?"
    how is login rate limited: "bucket"
    when are monthly reports sent: "report"
    how do I run the tests: "tests"
    Check.prune: "prune"
    who calls send_report: "report"
    what is this project: "tests style"
    how does a user change their email: ""
    how is a password changed: ""
    how are team members invited: ""
    where is the slack message built: ""
    how is the badge svg rendered: "lib?"
    how are webhook headers sent: ""
    how is a check's timezone shown on the details page: "views?"
    how does a user delete their account: ""
    how is an email integration verified: "channel?"
    which API request lists the checks: ""
    how is a project transferred to another user: ""
    how are pings received by email: "lock?"
    login with a security key: ""
    read-only API keys: "views?"
    who calls absolute_reverse: ""
    '"n_pings"': ""
    who uses Profile: ""
    "Check stays down after a ping\nI send a ping from my cron job every day, but the check is still shown as down and the users on my team get email alerts. The time in the log is right. We run Postgres in production.": "lock? dst? workers?"
navidrome/navidrome:
  notes:
    missing: [scanner/phase_2_missing_tracks.go, "Moved files are matched by persistent id so that play counts and stars survive. Never delete a missing track here."]
    watcher: [scanner/watcher.go, "inotify does not fire on NFS or SMB mounts, so those users need a scheduled scan."]
    db: [persistence, "SQLite allows one writer. Keep transactions short or the UI gets 'database is locked' during a scan."]
    subsonic: [server/subsonic, "Third-party clients depend on the exact XML and JSON of these responses. Only add fields."]
    buffer: [core/scrobbler/buffered_scrobbler.go, "Last.fm rejects scrobbles older than two weeks, so retrying forever is pointless."]
    resize: [core/artwork/resize.go, "Decoding a huge cover image can take 500 MB, which kills a Raspberry Pi."]
    login: [server/auth.go:validateLogin, "Passwords are encrypted, not hashed, because the Subsonic token scheme needs the plain text."]
    share: [core/share.go, "A share with no expiry date lasts one year. Legal asked for that."]
    zip: [core/archiver.go, "Album downloads are stored in the zip without compression on purpose: audio does not shrink."]
    conf: [conf/configuration.go, "A new option needs a default here and a page on the website, which is another repository."]
    tags: [., "Go tests need the build tags netgo and sqlite_fts5. Use make test."]
    wire: [., "After changing a constructor, run make wire to regenerate the dependency injection code."]
  questions:
    play counts are lost when files are moved: "missing"
    new music on an NFS mount is not noticed: "watcher"
    database is locked: "db"
    out of memory on raspberry pi: "resize"
    why are passwords not hashed: "login"
    when does a share expire: "share"
    how is an album downloaded as a zip: "zip"
    how are failed scrobbles retried: "buffer"
    how do I regenerate dependency injection: "wire"
    validateLogin: "login"
    who calls validateLogin: "login"
    what is this project: "tags wire"
    how is a track starred: "subsonic? db?"
    how is the play count incremented: "db?"
    how does a user change the password: "login? db?"
    how is a playlist imported from a file: ""
    how is audio transcoded: ""
    how are tags read from files: ""
    how is a scan scheduled: "watcher?"
    where does the album cover image come from: "resize?"
    how does the UI show the scan progress: ""
    how are lyrics loaded: "subsonic?"
    how is the Last.fm session key stored: ""
    how is the default theme chosen: "conf?"
    how is a user deleted: "db?"
    who calls NewPlaylistRepository: ""
    '"EnableSharing"': ""
    who uses MediaFileRepository: ""
    "Album year is wrong after a scan\nI changed the date tags of my files and ran a full scan. The UI still shows the old year for the album, and so do Subsonic clients. Each track has the right one.": "db? subsonic?"
knadh/listmonk:
  notes:
    window: [pipe.NextSubscribers, "The sliding window sleeps in this goroutine, so one throttled campaign delays all the others."]
    errors: [pipe.OnError, "Amazon SES answers 454 when we exceed the quota, and each one counts towards pausing the campaign."]
    csv: [Session.LoadCSV, "Excel saves CSV files with a BOM, which breaks the first header. Support sees this weekly."]
    bounce: [internal/bounce, "Providers retry webhooks, so the same bounce can be recorded more than once."]
    public: [cmd/public.go, "These handlers have no login. Never reveal whether an email address is subscribed."]
    query: [queries/subscribers.sql, "Slow above a million subscribers. Check EXPLAIN before you change a join on lists."]
    migrate: [internal/migrations, "Every upgrade must be safe to run twice, and schema.sql needs the same change."]
    link: [Manager.trackLink, "Tracked links are cached in memory forever. It leaks when a template makes a unique URL for each subscriber."]
    settings: [cmd/settings.go, "Saving settings restarts the app, unless a campaign is running."]
    tx: [cmd/tx.go, "Transactional messages ignore the blocklist by design: password reset emails must always be sent."]
    build: [., "make dist builds the frontend and packs it into the binary with stuffbin."]
    words: [., "Add new user-facing text to i18n/en.json only. Translators do the other languages."]
  questions:
    one campaign delays the others: "window"
    campaign pauses with Amazon SES quota errors: "errors"
    import of a CSV from Excel fails: "csv"
    the same bounce is counted twice: "bounce"
    memory leak: "link"
    how are links tracked: "link public?"
    why does the app restart when settings are saved: "settings"
    how is a transactional message sent: "tx"
    what is stuffbin for: "build"
    pipe.OnError: "errors"
    who calls LoadCSV: "csv"
    what is this project: "build words"
    how does a user reset the password: ""
    how is a subscriber added to the blocklist: "query?"
    how is a campaign scheduled: ""
    how is a template previewed: ""
    how are media files uploaded to Amazon S3: ""
    how does login work: ""
    how is an email address validated: ""
    how are subscribers exported as CSV: "query?"
    how is the language of the frontend loaded: "words?"
    how are user roles checked: ""
    how is a list created: ""
    how are SMTP settings tested: "settings?"
    how are dashboard counts cached: ""
    who calls GetSettings: ""
    '"subscriber_uuid"': ""
    who uses Campaign: ""
    "Test email is never sent\nI made a campaign from a template and pressed send test, with the address of a subscriber on my list. No message arrives, and the app shows no error. The settings were saved.": ""
BookStackApp/BookStack:
  notes:
    joint: [JointPermissionBuilder, "A full rebuild takes twenty minutes on the biggest customer's wiki. Rebuild only for the entity that changed."]
    ldap: [app/Access/LdapService.php, "Active Directory returns group names in mixed case, and pages its results at 1000."]
    pdf: [PdfGenerator, "dompdf cannot render Chinese fonts or flexbox. Those users set an external command."]
    trash: [TrashCan.destroyPage, "Images of a deleted page are kept on purpose, since other pages may have copied them."]
    index: [app/Search/SearchIndex.php, "Terms are split on spaces, so search does not work for Japanese text."]
    filter: [HtmlContentFilter, "This is our only defence against XSS in page content. Two CVEs came from SVG attributes."]
    uploads: [app/Uploads, "Always go through the storage disk: half of the installs keep files on S3."]
    slug: [SlugGenerator, "Renaming a book changes its URL. Old page links work only through revisions."]
    saml: [app/Access/Saml2Service.php, "Azure AD sends no email claim for guest users, and then login fails with a vague error."]
    clone: [Cloner.cloneBook, "Copying a book does not copy comments or permissions. Product decided so."]
    tests: [., "The tests need a MySQL database named bookstack-test. Run composer refresh-test-database first."]
    lang: [., "Edit only lang/en. Crowdin overwrites the other languages."]
  questions:
    saving a role takes twenty minutes: "joint"
    Active Directory groups are not synced: "ldap"
    Chinese characters are missing in the PDF: "pdf"
    why are images kept after a page is deleted: "trash uploads?"
    search finds nothing in Japanese: "index"
    how is XSS prevented: "filter"
    Azure guest cannot log in: "saml"
    how is a book copied: "clone"
    how do I run the tests: "tests"
    Cloner.cloneBook: "clone"
    who calls destroyPage: "trash"
    what is this project: "tests lang"
    how is a comment deleted: ""
    how are page revisions restored: ""
    how does a user change their language: ""
    how is a user's email confirmed: ""
    how are failed logins throttled: ""
    how is a book sorted: ""
    how are search results highlighted: ""
    how is a page exported as plain text: ""
    how are webhooks sent: ""
    how is a page moved to another book: "joint?"
    how is an image thumbnail made: "uploads?"
    how are API tokens checked: ""
    how is the page content saved as a draft: ""
    who calls userCan: ""
    '"owned_by"': ""
    who uses Bookshelf: ""
    "Page link is broken in the notification\nWhen a user comments on a page in a book that I watch, the email has a link with the wrong URL. Other users see the same error after login. It does not work on two installs.": ""
