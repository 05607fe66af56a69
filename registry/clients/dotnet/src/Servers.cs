using System.Text;
using System.Text.Json;

namespace VoiceMD;

/// <summary>One contract of a repository in <c>voicemd registry</c>.</summary>
public sealed class Registry(string url, string repo, string contract = ".", string rev = "@prod", string? token = null, ClientOptions? options = null)
    : PromptSource(
        $"{url.TrimEnd('/')}/v1/repos/{Uri.EscapeDataString(repo)}/prompt?rev={Uri.EscapeDataString(rev)}&contract={Uri.EscapeDataString(contract)}&",
        token,
        options);

/// <summary><c>voicemd serve</c>.</summary>
public sealed class Sidecar(string url = "http://127.0.0.1:8765", ClientOptions? options = null)
    : PromptSource($"{url.TrimEnd('/')}/v1/voice/prompt?", null, options)
{
    private readonly string routes = $"{url.TrimEnd('/')}/v1/voice";

    /// <summary>Checks a reply.</summary>
    public Task<Lint> LintAsync(string text, Selector? selector = null, CancellationToken cancel = default) =>
        PostAsync<Lint>("lint", new { text, selector?.Profile, selector?.Audience, selector?.Surface, selector?.Tone }, cancel);

    /// <summary>Whether the contract applies to an output, such as <c>chat</c>, <c>code</c> or <c>tool_call</c>.</summary>
    public Task<Activation> ActivationAsync(
        string category, Selector? selector = null, string request = "", bool selected = false, bool exact = false, CancellationToken cancel = default) =>
        PostAsync<Activation>(
            "activation", new { category, request, selected, exact, selector?.Profile, selector?.Audience, selector?.Surface, selector?.Tone }, cancel);

    private async Task<T> PostAsync<T>(string route, object body, CancellationToken cancel)
        where T : class
    {
        // The sidecar needs a Content-Length, which JsonContent does not send.
        var content = new StringContent(JsonSerializer.Serialize(body, Json), Encoding.UTF8, "application/json");
        using var request = new HttpRequestMessage(HttpMethod.Post, $"{routes}/{route}") { Content = content };
        return (await SendAsync<T>(request, cancel).ConfigureAwait(false)).Body ?? throw new VoiceException("the answer has no body");
    }
}
