"""The table of frameworks: how a file shows that it uses one, what its routers are, and what each call on them does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from functools import cached_property
from typing import NamedTuple

from libucksd.routes.paths import HOLE
from libucksd.routes.route import METHODS


class Action(Enum):
    VERB = auto()  # `get(path, handler)`. Its name says the method.
    ROUTE = auto()  # `route(methods, path, handler)`, where the handler may be a router.
    GROUP = auto()  # `group(prefix, block)`, which gives a router under that prefix.
    PATH = auto()  # `route(path)`, which gives what takes handlers with no path.
    PREFIX = auto()  # It changes the router's own.
    MOUNT = auto()  # `mount(prefix, router)`. Everything under the prefix goes there.
    USE = auto()  # The same, but what is no router is middleware.
    METHODS = auto()  # Those of the route just made, or else of the routes to come.
    NAME = auto()  # Likewise.
    OPTION = auto()  # It sets the group's option of its own name, such as `namespace`.
    FILES = auto()  # It names the files that hold routes.
    RESOURCE = auto()  # A set of routes to the conventional methods of a class.


class Habit(Flag):
    NONE = 0
    AMBIENT = auto()  # A call with no receiver acts on the block that it is in. Otherwise it makes a loose router.
    VERBATIM = auto()  # Prefixes are joined with nothing between them.
    HANDLER_FIRST = auto()  # Middleware follows the handler.
    DECORATORS = auto()  # A verb's handler is what it decorates.
    GET_BY_DEFAULT = auto()
    MOUNT_REPLACES = auto()  # A prefix given at the mount replaces the router's own.
    WHOLE_PATHS = auto()  # A router that is a handler sees the whole path, unless its prefix is stripped.
    NAMED_BY_HANDLER = auto()
    SUBTREES = auto()  # A path that ends in a slash takes all below it.
    PATHLESS = auto()  # A verb needs no path.
    NESTS = auto()  # Inside a group's block, the same router stands for the group. Middleware follows the block.
    ROUTER_FIRST = auto()  # A call with no receiver takes its router as its first argument.


class Setting(NamedTuple):
    clue: str  # Words that a file with it has.
    pattern: str  # Its one group is the value.
    default: str | None = None
    is_by_folder: bool = False  # Each value is a block of YAML that gives a folder of controllers its prefix.


@dataclass(frozen=True, eq=False)
class Annotations:
    verbs: str  # Their names say the method, or else their arguments do.
    paths: str  # Those that only give a path, to a class or to a method.
    controllers: str = ""  # A class needs one of these, if there are any.
    clients: str = ""  # A class with one of these calls its routes.
    lone_path_serves: bool = False  # A method with a path and no verb takes any.


@dataclass(frozen=True, eq=False)
class Framework:
    name: str
    languages: str
    clues: str  # A file that uses it has one of these texts, between bars...
    marker: str  # ...and matches this.
    apps: str = ""  # The constructors and types of routers that may stand at the root.
    parts: str = ""  # Those of routers that must be mounted.
    calls: Mapping[Action, str] = field(default_factory=dict)  # On a router.
    free: Mapping[Action, str] = field(default_factory=dict)  # With no router before them. `.name` has any receiver.
    habits: Habit = Habit.NONE
    parameters: str = ""  # What a router is called where it has no type.
    annotations: Annotations | None = None
    base: Setting | None = None  # It gives a prefix to all of an application's routes.
    weak_clues: str = ""  # Other texts that the marker finds, which count once some file has had a clue.

    def is_used_in(self, text: str) -> bool:
        """The clues are far quicker to look for than the marker."""
        has_a_clue = any(all(word in text for word in words) for words in self._clue_words)
        return has_a_clue and self._pattern.search(text) is not None

    @cached_property
    def _clue_words(self) -> list[list[str]]:
        return [clue.split() for clue in f"{self.clues}|{self.weak_clues}".split("|") if clue]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.marker)

    @cached_property
    def any_word(self) -> re.Pattern[str]:
        """A call that makes a router or gives it a route, roughly."""
        words = {word.rpartition(".")[2] for word in (*self.actions, *self.free_actions, *self.routers)}
        patterns = [rf"\b(?:{'|'.join(sorted(words))})\s?[({{<]|\burlpatterns\b"] if words else []
        if self.annotations:
            marks = f"{self.annotations.verbs} {self.annotations.paths}".split()
            patterns.append(rf"[@\[,.:] ?(?:{'|'.join(marks)})\b|\bclass \w{{1,80}}Controller\b")
        return re.compile("|".join(patterns))

    @cached_property
    def actions(self) -> Mapping[str, Action]:
        return _by_word(self.calls)

    @cached_property
    def free_actions(self) -> Mapping[str, Action]:
        return _by_word(self.free)

    @cached_property
    def routers(self) -> Mapping[str, bool]:
        """Whether each may stand at the root."""
        return dict.fromkeys(self.parts.split(), False) | dict.fromkeys(self.apps.split(), True)


def _by_word(actions: Mapping[Action, str]) -> dict[str, Action]:
    return {word: action for action, words in actions.items() for word in words.split()}


def _verbs(template: str, *more: str) -> str:
    """`{0}` is `get`, `{1}` is `Get` and `{2}` is `GET`."""
    return " ".join(template.format(own.lower(), own.title(), own.upper()) for own in (*METHODS, *more))


def _python(modules: str) -> str:
    return rf"(?m)^[ \t]*(?:from|import) (?:{modules})\b"


def _script(packages: str) -> str:
    return rf"""(?:from|require\(|import\()\s?["'](?:npm:|jsr:@hono/)?(?:{packages})["']"""


SCRIPTS = "javascript typescript tsx"
_JVM = "java kotlin"
_VALUE = r""" *[:=] *["']?([^\s"']*)"""
URLCONF = Setting("urlconf", r"""(?:ROOT_URLCONF|\burlconf)\s*=[^"'\n]{0,80}["']([\w.]+)["']""")
AUTOLOAD = Setting("fastify autoload", r"(fastify)[/-]autoload")
URI_VERSIONS = Setting("enableVersioning", r"enableVersioning\((\)|[^()]{0,300}VersioningType\.URI)")
DEFAULT_VERSION = Setting("enableVersioning", rf"defaultVersion{_VALUE}['\"]")
_DECORATED = Habit.VERBATIM | Habit.DECORATORS | Habit.GET_BY_DEFAULT | Habit.HANDLER_FIRST | Habit.NAMED_BY_HANDLER
_NODE_VERBS = _verbs("{0}", "all", "del")
_LARAVEL = {
    Action.VERB: _verbs("{0}", "any"),
    Action.ROUTE: "match addRoute view redirect permanentRedirect inertia",
    Action.GROUP: "group prefix middleware withoutMiddleware domain where scopeBindings",
    Action.NAME: "name as",
    Action.OPTION: "controller namespace only except",
    Action.RESOURCE: "resource apiResource",
}
_KTOR = {Action.VERB: _verbs("{0}") + " webSocket sse", Action.GROUP: "routing route"}
_NESTING = {
    Action.VERB: _verbs("{1}", "any"),
    Action.ROUTE: "Route Routes",
    Action.GROUP: "Group",
    Action.PATH: "Combo",
}

FLASK = Framework(
    "Flask",
    "python",
    "flask|quart|sanic|bottle",
    _python(r"flask\w*|quart|sanic|bottle"),
    apps="Flask Quart Sanic Bottle",
    parts="Blueprint Api Namespace",
    calls={
        Action.VERB: _verbs("{0}"),
        Action.ROUTE: "route add_url_rule add_resource add_route",
        Action.USE: "register_blueprint blueprint add_namespace",
    },
    habits=_DECORATED | Habit.MOUNT_REPLACES,
    parameters="app bp blueprint",
)
DJANGO = Framework(
    "Django",
    "python",
    "urlpatterns|django urls|rest_framework routers",
    _python(r"django\.urls|django\.conf\.urls|rest_framework|ninja") + r"|^urlpatterns\b",
    parts="DefaultRouter SimpleRouter",
    calls={Action.RESOURCE: "register"},
    free={Action.ROUTE: "path re_path url urls.path urls.re_path", Action.MOUNT: "include urls.include"},
    habits=Habit.VERBATIM | Habit.HANDLER_FIRST,
    weak_clues="rest_framework|ninja",
)
LARAVEL = Framework(
    "Laravel",
    "php",
    "Illuminate",
    r"\bRoute::|Illuminate\\Routing\\Router|withRouting\(",
    parts="Router",
    calls=_LARAVEL,
    free={action: " ".join(f"Route.{word}" for word in words.split()) for action, words in _LARAVEL.items()}
    | {Action.FILES: ".withRouting"},
    habits=Habit.AMBIENT | Habit.HANDLER_FIRST,
    weak_clues="Route::|withRouting",
)
NEST = Framework(
    "NestJS",
    SCRIPTS,
    "nestjs",
    _script(r"@nestjs/(?:common|core)") + r"|\.setGlobalPrefix\(",
    free={Action.PREFIX: ".setGlobalPrefix RouterModule.register"},
    annotations=Annotations(_verbs("{1}", "all") + " Sse", "Controller", controllers="Controller"),
    weak_clues="setGlobalPrefix",
)
ASP_NET = Framework(
    "ASP.NET",
    "csharp",
    "AspNetCore|WebApplication|IEndpointRouteBuilder|RouteGroupBuilder|HttpGet|HttpPost|MapGet|MapPost",
    r"AspNetCore|WebApplication|RouteBuilder|RouteGroupBuilder|Http(?:Get|Post|Put|Patch|Delete)\b|\[Route\(|\.UseEndpoints",
    apps="WebApplication WebApplication.Create WebApplication.CreateBuilder WebApplication.CreateSlimBuilder "
    "IApplicationBuilder",
    parts="IEndpointRouteBuilder RouteGroupBuilder",
    calls={
        Action.VERB: _verbs("Map{1}"),
        Action.ROUTE: "MapMethods",
        Action.GROUP: "MapGroup UseEndpoints",
        Action.NAME: "WithName",
    },
    annotations=Annotations(_verbs("Http{1}") + " AcceptVerbs", "Route RoutePrefix", lone_path_serves=True),
    weak_clues="Route|Http|UseEndpoints",
)
FRAMEWORKS = (
    FLASK,
    Framework(
        "FastAPI",
        "python",
        "fastapi|starlette",
        _python("fastapi|starlette"),
        apps="FastAPI Starlette",
        parts="APIRouter",
        calls={
            Action.VERB: _verbs("{0}") + " websocket",
            Action.ROUTE: "api_route add_api_route route add_route",
            Action.USE: "include_router",
            Action.MOUNT: "mount",
        },
        free={Action.ROUTE: "Route", Action.MOUNT: "Mount"},
        habits=_DECORATED,
        parameters="app router",
    ),
    DJANGO,
    Framework(
        "Django Ninja",
        "python",
        "ninja",
        _python("ninja"),
        parts="NinjaAPI Router",
        calls={Action.VERB: _verbs("{0}"), Action.ROUTE: "api_operation", Action.USE: "add_router"},
        habits=Habit.DECORATORS | Habit.NAMED_BY_HANDLER,
    ),
    Framework(
        "Express",
        SCRIPTS,
        "express",
        _script("express|express-promise-router"),
        apps="express Express Application",
        parts="Router IRouter PromiseRouter",
        calls={Action.VERB: _NODE_VERBS, Action.PATH: "route", Action.USE: "use"},
        parameters="app router server",
    ),
    Framework(
        "Koa",
        SCRIPTS,
        "koa",
        _script("koa|koa-router|@koa/router"),
        apps="Koa",
        parts="Router KoaRouter",
        calls={Action.VERB: _NODE_VERBS, Action.PREFIX: "prefix", Action.USE: "use"},
        parameters="router",
    ),
    Framework(
        "Fastify",
        SCRIPTS,
        "fastify",
        _script(r"fastify|fastify-plugin|@fastify/type-provider-[\w-]+"),
        apps="Fastify fastify",
        parts="FastifyInstance",
        calls={Action.VERB: _NODE_VERBS, Action.ROUTE: "route", Action.USE: "register"},
        parameters="fastify app server instance",
    ),
    Framework(
        "Hono",
        SCRIPTS,
        "hono",
        _script(r"hono|hono/(?:quick|tiny)|@hono/zod-openapi"),
        apps="Hono OpenAPIHono",
        calls={
            Action.VERB: _NODE_VERBS,
            Action.ROUTE: "on openapi",
            Action.GROUP: "basePath",
            Action.MOUNT: "route mount",
            Action.USE: "use",
        },
    ),
    NEST,
    Framework(
        "chi",
        "go",
        "chi",
        r'"github\.com/(?:go-chi|pressly)/chi',
        apps="chi.NewRouter chi.NewMux chi.Mux",
        parts="chi.Router",
        calls={
            Action.VERB: _verbs("{1}"),
            Action.ROUTE: "Handle HandleFunc Method MethodFunc",
            Action.GROUP: "Route Group",
            Action.MOUNT: "Mount",
        },
        habits=Habit.WHOLE_PATHS,
    ),
    Framework(
        "Gin",
        "go",
        "gonic",
        r'"github\.com/gin-gonic/gin"',
        apps="gin.Default gin.New gin.Engine",
        parts="gin.RouterGroup gin.IRouter gin.IRoutes",
        calls={Action.VERB: _verbs("{2}") + " Any", Action.ROUTE: "Handle Match", Action.GROUP: "Group"},
    ),
    Framework(
        "Echo",
        "go",
        "labstack",
        r'"github\.com/labstack/echo',
        apps="echo.New echo.Echo",
        parts="echo.Group",
        calls={Action.VERB: _verbs("{2}") + " Any", Action.ROUTE: "Add Match", Action.GROUP: "Group"},
        habits=Habit.HANDLER_FIRST,
    ),
    Framework(
        "Fiber",
        "go",
        "gofiber",
        r'"github\.com/gofiber/fiber',
        apps="fiber.New fiber.App",
        parts="fiber.Router fiber.Group",
        calls={
            Action.VERB: _verbs("{1}", "all"),
            Action.ROUTE: "Add",
            Action.GROUP: "Group Route",
            Action.MOUNT: "Mount",
            Action.USE: "Use",
        },
    ),
    Framework(
        "Flamego",
        "go",
        "flamego",
        r'"github\.com/flamego/flamego"',
        apps="flamego.New flamego.NewWithLogger flamego.Classic",
        parts="flamego.Flame flamego.Router",
        calls=_NESTING,
        habits=Habit.NESTS,
    ),
    Framework(
        "Macaron",
        "go",
        "macaron",
        r'"(?:gopkg\.in/macaron\.v1|github\.com/go-macaron/macaron)"',
        apps="macaron.New macaron.NewWithLogger macaron.Classic",
        parts="macaron.Macaron macaron.Router",
        calls=_NESTING,
        habits=Habit.NESTS,
    ),
    Framework(
        "Huma",
        "go",
        "danielgtaylor",
        r'"github\.com/danielgtaylor/huma',
        free={Action.VERB: _verbs("huma.{1}"), Action.ROUTE: "huma.Register"},
        habits=Habit.ROUTER_FIRST,
    ),
    Framework(
        "gorilla/mux",
        "go",
        "gorilla mux",
        r'"github\.com/gorilla/mux"',
        apps="mux.NewRouter",
        parts="mux.Router",
        calls={
            Action.ROUTE: "Handle HandleFunc Handler HandlerFunc",
            Action.PATH: "Path PathPrefix",
            Action.GROUP: "Subrouter",
            Action.METHODS: "Methods",
            Action.NAME: "Name",
        },
        habits=Habit.WHOLE_PATHS,
    ),
    Framework(
        "httprouter",
        "go",
        "httprouter",
        r'/httprouter"',
        apps="httprouter.New httprouter.Router",
        calls={Action.VERB: _verbs("{2}"), Action.ROUTE: "Handle Handler HandlerFunc"},
    ),
    Framework(
        "net/http",
        "go",
        "ServeMux|NewServeMux|HandleFunc|ListenAndServe",
        r"\bhttp\.(?:(?:New|Default)?ServeMux|Handle(?:Func)?\()",
        apps="http.NewServeMux http.ServeMux",
        calls={Action.ROUTE: "Handle HandleFunc"},
        free={Action.ROUTE: "http.Handle http.HandleFunc"},
        habits=Habit.AMBIENT | Habit.WHOLE_PATHS | Habit.SUBTREES,
        weak_clues="http.Handle",
    ),
    Framework(
        "Spring",
        _JVM,
        "springframework annotation",
        r"org\.springframework\.web\.bind\.annotation",
        annotations=Annotations(_verbs("{1}Mapping") + " RequestMapping", "RequestMapping", clients="FeignClient"),
        base=Setting("context path", rf"(?m)^ *(?:server\.)?(?:servlet\.)?context-path{_VALUE}"),
    ),
    Framework(
        "JAX-RS",
        _JVM,
        "ws rs",
        r"\b(?:javax|jakarta)\.ws\.rs\b",
        annotations=Annotations(_verbs("{2}"), "Path", clients="RegisterRestClient"),
        # Otherwise a servlet's mapping gives the prefix.
        base=Setting("ApplicationPath", r'@ApplicationPath\("([^"]*)"', HOLE),
    ),
    Framework(
        "Micronaut",
        _JVM,
        "micronaut",
        r"io\.micronaut\.http\.annotation",
        annotations=Annotations(_verbs("{1}"), "Controller", controllers="Controller"),
    ),
    Framework(
        "Ktor",
        "kotlin",
        "ktor routing",
        r"io\.ktor\.(?:server\.)?routing",
        apps="Routing",
        parts="Route",
        calls=_KTOR,
        free=_KTOR,
        habits=Habit.AMBIENT | Habit.PATHLESS,
    ),
    ASP_NET,
    Framework(
        "axum",
        "rust",
        "axum",
        r"\baxum\b",
        apps="Router.new Router ApiRouter.new OpenApiRouter.new",
        calls={
            Action.VERB: _verbs("{0}", "any"),
            Action.ROUTE: "route route_service api_route",
            Action.MOUNT: "nest nest_service merge",
        },
        free={Action.VERB: _verbs("{0} routing.{0}", "any")},
        habits=Habit.PATHLESS,
    ),
    Framework(
        "Actix",
        "rust",
        "actix_web",
        r"\bactix_web\b",
        apps="App.new",
        parts="ServiceConfig Scope",
        calls={Action.VERB: _verbs("{0}"), Action.ROUTE: "route to", Action.USE: "service configure"},
        free={
            Action.GROUP: "web.scope scope",
            Action.PATH: "web.resource resource",
            Action.METHODS: _verbs("web.{0} {0}") + " web.route web.method",
        },
        habits=Habit.PATHLESS,
        annotations=Annotations(_verbs("{0}") + " route", ""),
    ),
    Framework(
        "Rocket",
        "rust",
        "rocket",
        r"\brocket\b",
        apps="rocket.build rocket.custom rocket.ignite Rocket",
        calls={Action.USE: "mount"},
        annotations=Annotations(_verbs("{0}"), ""),
    ),
    LARAVEL,
    Framework(
        "Slim",
        "php",
        "Slim",
        r"\bSlim\\",
        apps="AppFactory.create App",
        parts="RouteCollectorProxy RouteCollectorProxyInterface",
        calls={Action.VERB: _verbs("{0}", "any"), Action.ROUTE: "map", Action.GROUP: "group", Action.NAME: "setName"},
    ),
    Framework(
        "Symfony",
        "php",
        "Symfony Routing",
        r"Symfony\\Component\\Routing\\(?:Attribute|Annotation)",
        annotations=Annotations("Route", "Route"),
        base=Setting("resource prefix", r"(?m)^[\w.]++:\n((?: .*+\n?){1,12})", is_by_folder=True),
    ),
)
