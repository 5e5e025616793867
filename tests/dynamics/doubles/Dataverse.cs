// Rows in memory, and the steps as set-up registers them, though with no filtering attributes.
using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.Xrm.Sdk;
using Microsoft.Xrm.Sdk.Messages;
using Microsoft.Xrm.Sdk.Query;

class Dataverse : IOrganizationService, IOrganizationServiceFactory, ITracingService
{
    public readonly Dictionary<Guid, Entity> Rows = new Dictionary<Guid, Entity>();
    public readonly Queue<Action> Jobs = new Queue<Action>();
    public readonly Dictionary<int, Action> BeforeCall = new Dictionary<int, Action>();
    public string Unsecure, Secure;
    public DateTime Now;
    public int Calls;
    int version;

    public void Save(Entity target)
    {
        var isNew = !Rows.ContainsKey(target.Id);
        var hasSteps = target.LogicalName == "bookableresourcebooking"
            || (target.LogicalName == "msdyn_workorder" && !isNew);
        var call = new Execution(this) { PrimaryEntityId = target.Id, InputParameters = { ["Target"] = target } };
        if (!isNew) call.PreEntityImages["before"] = Copy(Rows[target.Id], Rows[target.Id].Attributes.Keys);
        if (hasSteps) Plugin("ClearStatus").Execute(call);
        if (isNew) Rows[target.Id] = new Entity(target.LogicalName, target.Id);
        foreach (var column in target.Attributes) Rows[target.Id][column.Key] = column.Value;
        Rows[target.Id].RowVersion = (++version).ToString();
        if (hasSteps) Jobs.Enqueue(() => Plugin("CheckBookings").Execute(call));
    }

    public IPlugin Plugin(string name) =>
        (IPlugin)Activator.CreateInstance(Type.GetType($"WeatherWyze.{name}, WeatherWyze.Plugin"), Unsecure, Secure);

    public Entity Retrieve(string entityName, Guid id, ColumnSet columnSet)
    {
        Count();
        if (!Rows.ContainsKey(id) || Rows[id].LogicalName != entityName)
            throw new Exception($"No {entityName} {{{id}}}");
        return Copy(Rows[id], columnSet.Columns);
    }

    public EntityCollection RetrieveMultiple(QueryExpression query)
    {
        Count();
        var found = new EntityCollection();
        found.Entities.AddRange(Rows.Values
            .Where(row => row.LogicalName == query.EntityName)
            .Where(row => query.Criteria.Conditions.All(each => Holds(Value(row, each.Item1), each.Item2, each.Item3)))
            .OrderBy(row => Value(row, query.Orders.Single()))
            .Select(row => Copy(row, new string[0])));
        return found;
    }

    public void Execute(UpdateRequest request)
    {
        Count();
        if (Value(Rows[request.Target.Id], "locked") != null) throw new Exception("It is locked.");
        var isStale = request.Target.RowVersion != Rows[request.Target.Id].RowVersion;
        if (isStale && request.ConcurrencyBehavior == ConcurrencyBehavior.IfRowVersionMatches)
            throw new Exception("The row version does not match.");
        Save(request.Target);
    }

    public IOrganizationService CreateOrganizationService(Guid? userId) => this;

    public void Trace(string format, params object[] args) =>
        Console.WriteLine("trace\t" + string.Format(format, args).Replace('\n', ' '));

    void Count()
    {
        if (BeforeCall.ContainsKey(++Calls)) BeforeCall[Calls]();
    }

    static object Value(Entity row, string column) => row.Attributes.ContainsKey(column) ? row[column] : null;

    static bool Holds(object value, ConditionOperator test, object[] operands) =>
        value != null && (test == ConditionOperator.NotNull || (test == ConditionOperator.Equal
            ? ((EntityReference)value).Id == (Guid)operands[0]
            : (DateTime)value > (DateTime)operands[0]));

    static Entity Copy(Entity row, IEnumerable<string> columns)
    {
        var copy = new Entity(row.LogicalName, row.Id) { RowVersion = row.RowVersion };
        foreach (var column in columns.Where(column => Value(row, column) != null)) copy[column] = row[column];
        return copy;
    }
}

class Execution : IPluginExecutionContext, IServiceProvider
{
    readonly Dataverse dataverse;

    public Execution(Dataverse dataverse) { this.dataverse = dataverse; }

    public Guid PrimaryEntityId { get; set; }
    public Guid UserId { get; } = Guid.NewGuid();
    public DateTime OperationCreatedOn => dataverse.Now;
    public Dictionary<string, object> InputParameters { get; } = new Dictionary<string, object>();
    public Dictionary<string, object> OutputParameters { get; } = new Dictionary<string, object>();
    public Dictionary<string, Entity> PreEntityImages { get; } = new Dictionary<string, Entity>();

    public object GetService(Type type) => type == typeof(IPluginExecutionContext) ? (object)this : dataverse;
}
