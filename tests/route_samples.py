"""A small application in each framework, with the routes that it serves: method, path and handler."""

SAMPLES = {}


def sample(name, files, routes):
    SAMPLES[name] = files, sorted(line.strip() for line in routes.strip().split("\n"))


sample(
    "flask",
    {
        "shop/__init__.py": """from flask import Flask
from shop.orders import bp

def create_app():
    app = Flask(__name__)
    app.register_blueprint(bp, url_prefix="/api/orders")
    return app
""",
        "shop/orders.py": """import requests
from flask import Blueprint
bp = Blueprint("orders", __name__, url_prefix="/replaced")
lost = Blueprint("lost", __name__, url_prefix="/lost")

@bp.route("/<int:id>/cancel", methods=["POST"])
def cancel(id):
    return refund(id)

@bp.get("/new")
def blank():
    return requests.get("/not/a/route", blank)

@bp.get("/<id>")
def show(id):
    return {}.get("/nor/this", show)

@lost.route("/<path:rest>")
def stray(rest): ...

def refund(id):
    return id
""",
    },
    """POST /api/orders/{id}/cancel cancel
    GET /api/orders/new blank
    GET /api/orders/{id} show
    GET …/lost/{rest...} stray""",
)
sample(
    "fastapi",
    {
        "fapp/config.py": 'class Settings:\n    API: str = "/v1"\n\nsettings = Settings()\n',
        "fapp/items.py": """from fastapi import APIRouter
router = APIRouter(prefix="/items")

@router.delete("/{id}")
async def remove(id): ...
""",
        "fapp/main.py": """from fastapi import FastAPI
from fapp import items
from fapp.config import settings
app = FastAPI()
app.include_router(items.router, prefix=f"{settings.API}/shop")
""",
    },
    "DELETE /v1/shop/items/{id} remove",
)
sample(
    "django",
    {
        "web/settings.py": 'ROOT_URLCONF = "web.urls"\n',
        "web/urls.py": """from django.urls import include, path
urlpatterns = [path("blog/", include("web.blog_urls"))]
""",
        "web/blog_urls.py": """from django.urls import include, path, re_path
from rest_framework.routers import DefaultRouter
from web import views
app_name = "blog"
router = DefaultRouter()
router.register(r"tags", views.Tags)
urlpatterns = [path("delete", views.drop, name="drop"), path("api/", include(router.urls))]
urlpatterns += [re_path(r"^(?P<year>[0-9]{4})/$", views.Year.as_view())]
""",
        "web/views.py": """from django.views import View
from rest_framework import viewsets

@require_POST
def drop(request): ...

class Year(View):
    def get(self, request): ...

class Tags(viewsets.ReadOnlyModelViewSet):
    @action(detail=True, methods=["post"], url_path="merge-into")
    def merge(self, request): ...
""",
    },
    """POST /blog/delete drop
    GET /blog/{year}/ Year.get
    GET /blog/api/tags/ Tags
    GET /blog/api/tags/{pk}/ Tags
    POST /blog/api/tags/{pk}/merge-into/ Tags.merge""",
)
sample(
    "express",
    {
        "app.js": """const express = require("express");
const app = express();
[{ path: "/users", router: require("./users") }].forEach((own) => app.use(own.path, own.router));
require("./health")(app);
app.get("env");
new Map().get("/no", () => {});
axios.get("/nor", (reply) => reply);
""",
        "users.js": """const router = require("express").Router();
const { list } = require("./handlers");
router.route("/:id?").get(auth, list).put((req, res) => {});
module.exports = router;
""",
        "handlers.js": "const list = guarded(async (req, res) => {});\nmodule.exports = { list };\n",
        "health.js": 'module.exports = function (app) {\n  app.get("/up", up);\n};\nfunction up() {}\n',
    },
    """GET /users/{id?} list
    PUT /users/{id?} inline
    GET /up up""",
)
sample(
    "koa-fastify-hono",
    {
        "k.ts": """import Koa from "koa";
import Router from "@koa/router";
const router = new Router({ prefix: "/k" });
router.del("/:id", drop);
new Koa().use(router.routes());
function drop() {}
""",
        "f.ts": """import Fastify from "fastify";
async function plugin(server) {
  server.route({ method: ["GET", "POST"], url: "/both", handler: both });
}
function both() {}
Fastify().register(plugin, { prefix: "/f" });
""",
        "h.ts": """import { Hono } from "hono";
const books = new Hono().get("/", (c) => c).post("/:id{[0-9]+}", (c) => c);
export default new Hono().basePath("/h").route("/books", books);
""",
    },
    """DELETE /k/{id} drop
    GET /f/both both
    POST /f/both both
    GET /h/books inline
    POST /h/books/{id} inline""",
)
sample(
    "nest",
    {
        "main.ts": """import { NestFactory } from "@nestjs/core";
async function start() {
  const app = await NestFactory.create(App);
  app.setGlobalPrefix("api", { exclude: ["up"] });
  app.enableVersioning({ type: VersioningType.URI });
}
""",
        "cats.ts": """import { Controller, Patch } from "@nestjs/common";
enum Key { Cats = "cats" }
@Controller({ path: Key.Cats, version: "2" })
export class Cats {
  @Patch(":id")
  rename(@Param() id: string) {}
  helper() {}
}
@Controller() class Health { @Get("up") up() {} }
""",
    },
    """PATCH /api/v2/cats/{id} Cats.rename
    GET /up Health.up""",
)
sample(
    "pages",
    {
        "n/package.json": '{"dependencies": {"next": "15"}}',
        "n/src/app/(shop)/cart/[id]/route.ts": "export async function POST() {}\nexport const runtime = 1;\n",
        "n/src/app/docs/[...slug]/page.tsx": "export default function Docs() {}\n",
        "n/src/app/_own/page.tsx": "export default function Own() {}\n",
        "n/pages/api/old/index.js": "export default function old() {}\n",
        "s/package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
        "s/src/routes/[[lang]]/feed/+server.js": "export const GET = () => 1;\n",
        "u/package.json": '{"dependencies": {"nuxt": "3"}}',
        "u/server/api/todo/[id].delete.ts": "export default defineEventHandler(() => 1);\n",
        "plain/pages/about.js": "export default function About() {}\n",
    },
    """POST /cart/{id} POST
    GET /docs/{slug...} Docs
    ANY /api/old old
    GET /{lang?}/feed GET
    DELETE /api/todo/{id} inline""",
)
sample(
    "go",
    {
        "go.mod": "module shop\n",
        "a/main.go": """package a
import ("net/http"; "github.com/go-chi/chi/v5")
const api = "/api"
type Server struct{ router chi.Router }
func (s *Server) routes() {
	s.router.Route(api+"/v1", func(r chi.Router) {
		crud(r, "/songs", false)
		r.With(admin).Mount("/admin", logged(admins()))
	})
}
func New() *Server { s := &Server{}; s.router = chi.NewRouter(); s.routes(); return s }
func crud(r chi.Router, path string, writable bool) {
	r.Get(path, list)
	if writable { r.Post(path, list) }
}
func admins() http.Handler { r := chi.NewRouter(); r.Method("PUT", "/{id:[0-9]+}", logged(list)); return r }
func list(w http.ResponseWriter, r *http.Request) { cache.Get("/no", list) }
""",
        "b/main.go": """package b
import "github.com/gin-gonic/gin"
func main() { r := gin.Default(); files(r.Group("/g", auth)) }
func files(g *gin.RouterGroup) { g.GET("/*path", auth, read) }
func read(c *gin.Context) {}
""",
        "c/main.go": """package c
import ("net/http"; "github.com/gorilla/mux")
func main() {
	sub := mux.NewRouter().PathPrefix("/m").Subrouter()
	sub.HandleFunc("/one", one).Methods(http.MethodPost)
	inner := http.NewServeMux()
	inner.HandleFunc("GET /two/{id}", one)
	http.Handle("/std/", http.StripPrefix("/std", inner))
}
func one() {}
""",
        "d/main.go": """package d
import ("github.com/labstack/echo/v4"; "github.com/gofiber/fiber/v2")
func main() { echo.New().Group("/e").PUT("/:id", save, auth); fiber.New().Group("/f").Post("/", auth, save) }
func save() {}
""",
        "e/shelf.proto": """service S {
  rpc Find(R) returns (R) {
    option (google.api.http) = { get: "/v1/{name=shelves/*}" };
  }
}
""",
        "e/shelf.go": "package e\nfunc (s *Service) Find() {}\n",
    },
    """GET /api/v1/songs list
    PUT /api/v1/admin/{id} list
    GET /g/{path...} read
    POST /m/one one
    GET /std/two/{id} one
    PUT /e/{id} save
    POST /f save
    GET /v1/shelves/{name} Service.Find""",
)
sample(
    "jvm",
    {
        "Pets.java": """import org.springframework.web.bind.annotation.*;
@RestController @RequestMapping(Pets.BASE)
class Pets {
  static final String BASE = "/pets";
  @RequestMapping(value = {"/a", "/b"}, method = RequestMethod.PUT) void save() {}
  @GetMapping(produces = "text/plain") void list() {}
}
@FeignClient("other") interface Other { @GetMapping("/theirs") void call(); }
""",
        "Cars.java": """import jakarta.ws.rs.*;
class Base { @Path("{id}") @DELETE public void remove() {} }
@Path("cars") class Cars extends Base { @GET public void all() {} }
""",
        "App.kt": """import io.ktor.server.routing.*
fun Application.setUp() {
    routing { route("/k") { authenticate("jwt") { notes() } } }
}
fun Route.notes() {
    post<Note>("/notes/{id?}") { client.get("/no") { } }
    get<Page> { }
}
@Resource("/page") class Page
""",
    },
    """PUT /pets/a Pets.save
    PUT /pets/b Pets.save
    GET /pets Pets.list
    GET …/cars Cars.all
    DELETE …/cars/{id} Base.remove
    GET /k/page inline
    POST /k/notes/{id?} inline""",
)
sample(
    "asp.net",
    {
        "Books.cs": """using Microsoft.AspNetCore.Mvc;
[Route("api/[controller]")] public class Base : ControllerBase {}
public class BooksController : Base {
  [HttpGet("{id:int}")] public void One(int id) {}
  [HttpPost("/top")] public void Top() {}
}
static class Todos {
  public static void MapTodos(this IEndpointRouteBuilder app) { app.MapPut("/{id}", Save).WithName("save"); }
  static void Save() {}
}
""",
        "Program.cs": 'var app = WebApplication.CreateBuilder(args).Build();\napp.MapGroup("/todos").MapTodos();\n',
    },
    """GET /api/Books/{id} BooksController.One
    POST /top BooksController.Top
    PUT /todos/{id} Todos.Save""",
)
sample(
    "rust",
    {
        "x/src/main.rs": """use axum::{routing::get, Router};
fn users() -> Router { Router::new().route("/:id", get(show).delete(show)) }
fn main() { let app = Router::new().nest("/x", users()).layer(trace()); }
async fn show() {}
""",
        "a/src/main.rs": """use actix_web::{post, web, App};
#[post("/in")]
async fn enter() {}
fn config(cfg: &mut web::ServiceConfig) { cfg.service(enter).route("/out", web::get().to(leave)); }
async fn leave() {}
fn main() { HttpServer::new(|| App::new().service(web::scope("/a").configure(config))); }
""",
        "r/src/main.rs": """use rocket::get;
#[get("/<file..>?<size>")]
fn file() {}
fn main() { rocket::build().mount("/r", routes![file]); }
""",
    },
    """GET /x/{id} show
    DELETE /x/{id} show
    POST /a/in enter
    GET /a/out leave
    GET /r/{file...} file""",
)
sample(
    "php",
    {
        "bootstrap/app.php": "<?php\nuse Illuminate\\Foundation\\Application;\n"
        "return Application::configure()->withRouting(api: __DIR__.'/../routes/api.php');\n",
        "routes/api.php": """<?php
use App\\Photos;
Route::middleware('auth')->prefix('v1')->group(function () {
    Route::resource('photos', Photos::class)->only(['show']);
    Route::post('photos/{id}/crop', [Photos::class, 'crop'])->middleware('x')->name('crop');
    Route::get('old', 'Photos@show');
});
""",
        "app/Photos.php": "<?php\nnamespace App;\nclass Photos {\n  function show() {}\n  function crop() {}\n}\n",
        "src/Blog.php": """<?php
use Symfony\\Component\\Routing\\Attribute\\Route;
#[Route('/blog')]
class Blog {
    #[Route('/{page<\\d+>}', name: 'blog', methods: ['GET'])]
    public function page() {}
}
""",
    },
    """GET /api/v1/photos/{photo} Photos.show
    POST /api/v1/photos/{id}/crop Photos.crop
    GET /api/v1/old Photos.show
    GET /blog/{page} Blog.page""",
)
sample(
    "rails",
    {
        "config/routes.rb": """Rails.application.routes.draw do
  namespace :admin do
    resources :stories, only: %i[index] do
      post :hide, on: :member
      get "page(/:n)" => "stories#index"
    end
  end
end
""",
        "app/controllers/admin/stories_controller.rb": """class StoriesController
  def index; end
  def hide; end
end
""",
    },
    """GET /admin/stories StoriesController.index
    POST /admin/stories/{id}/hide StoriesController.hide
    GET /admin/stories/{story_id}/page StoriesController.index
    GET /admin/stories/{story_id}/page/{n} StoriesController.index""",
)
sample(
    "others",
    {
        "s/settings.py": 'ROOT_URLCONF = "s.urls"\n',
        "s/urls.py": """from django.urls import path
from ninja import NinjaAPI, Router
api, events = NinjaAPI(), Router()
@events.get("/{id}")
def event(request, id): ...
api.add_router("/events", events)
urlpatterns = [path("ninja/", api.urls)]
""",
        "star.py": """from starlette.applications import Starlette
from starlette.routing import Mount, Route
def me(request): ...
app = Starlette(routes=[Mount("/star", routes=[Route("/me", me, methods=["PUT"])])])
""",
        "Hello.java": """import io.micronaut.http.annotation.*;
@Controller("/micro") class Hello { @Post("/{name}") void greet() {} }
""",
        "index.php": """<?php
use Slim\\Factory\\AppFactory;
$app = AppFactory::create();
$app->group('/slim', function ($group) { $group->get('/{id}', function () {}); });
""",
        "main.go": """package main
import "github.com/julienschmidt/httprouter"
func main() { router := httprouter.New(); router.GET("/hr/:name", hello) }
func hello() {}
""",
    },
    """GET /ninja/events/{id} event
    PUT /star/me me
    POST /micro/{name} Hello.greet
    GET /slim/{id} inline
    GET /hr/{name} hello""",
)

sample(
    "flamego and macaron",
    {
        "main.go": """package main
import "github.com/flamego/flamego"
func main() {
	f := flamego.New()
	f.Group("/api", func() {
		f.Group("/{owner}", func() { mount(f) }, auth)
		f.Get("/raw/{path: **}", show)
	})
	f.Routes("/ping", "GET,HEAD", show)
}
func mount(f *flamego.Flame) { f.Combo("/fork", auth).Get(show).Post(auth, fork) }
func auth() {}
func show() {}
func fork() {}
""",
        "old/main.go": """package main
import "gopkg.in/macaron.v1"
func main() {
	m := macaron.Classic()
	m.Group("/old", func() { m.Delete("/:id", drop) })
}
func drop() {}
""",
    },
    """GET /api/{owner}/fork show
    POST /api/{owner}/fork fork
    GET /api/raw/{path...} show
    GET /ping show
    HEAD /ping show
    DELETE /old/{id} drop""",
)

sample(
    "huma",
    {
        "main.go": """package main
import "github.com/danielgtaylor/huma/v2"
func mount(api huma.API) {
	huma.Get(api, "/greeting/{name}", greet)
	huma.Register(api, huma.Operation{Method: http.MethodPut, Path: "/reviews"}, review)
	Register(api, huma.Operation{Method: "POST", Path: "/projects/{id}/copy"}, duplicate)
}
func Register[I, O any](api huma.API, op huma.Operation, handler func(*I) *O) {
	huma.Register(api, op, func(in *I) *O { return handler(in) })
}
func greet() {}
func review() {}
func duplicate() {}
""",
    },
    """GET …/greeting/{name} greet
    PUT …/reviews review
    POST …/projects/{id}/copy duplicate""",
)
